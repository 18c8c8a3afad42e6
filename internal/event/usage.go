package event

// Usage counts what was spent. Input excludes cached tokens.
type Usage struct {
	Input      int64   `json:"input"`
	Output     int64   `json:"output"`
	CacheWrite int64   `json:"cache_write"`
	CacheRead  int64   `json:"cache_read"`
	APICalls   int64   `json:"api_calls"`
	CostUSD    float64 `json:"cost_usd"`
	// Unpriced counts the tokens whose cost is unknown, and so is not in CostUSD.
	Unpriced int64 `json:"unpriced_tokens,omitempty"`
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		u.Input + v.Input, u.Output + v.Output, u.CacheWrite + v.CacheWrite,
		u.CacheRead + v.CacheRead, u.APICalls + v.APICalls, u.CostUSD + v.CostUSD, u.Unpriced + v.Unpriced,
	}
}

// Tokens returns the number of tokens of all kinds.
func (u Usage) Tokens() int64 { return u.Input + u.Output + u.CacheWrite + u.CacheRead }
