package store

import (
	"encoding/json"
	"fmt"
)

// document scans a column of JSON.
type document struct{ to any }

func (d document) Scan(value any) error {
	data, ok := value.(string)
	if !ok {
		return fmt.Errorf("%v is not JSON", value)
	}
	return json.Unmarshal([]byte(data), d.to)
}

// encode is for the store's own plain structs, which always have a JSON form.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
