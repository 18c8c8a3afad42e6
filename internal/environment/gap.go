package environment

// Gap is something that a checkout lacks. It is plain data, so that the referee can weigh it.
type Gap struct {
	Kind    GapKind `json:"kind"`
	Name    string  `json:"name,omitempty"`   // the variable, file or port that it is about
	Message string  `json:"message"`          // a sentence for a person, without secrets
	Detail  string  `json:"detail,omitempty"` // what a command printed
	Fix     string  `json:"fix,omitempty"`    // the next step
}

// GapKind says what a Gap means for a verdict. Each stage declares its own kinds.
type GapKind string
