package cli

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	"pear/internal/text"
)

// resultLimit bounds, in bytes, each of a tool's two answers. Some agents put the text in the model's context, and some the document.
const resultLimit = 10_000

// boundedDocument returns a document without secrets, and within resultLimit. It shortens the lists and the
// texts as far as it must. Its "left_out" then counts the items that are missing from each list.
func boundedDocument(document any, secrets text.Redactor) (map[string]any, error) {
	whole, err := fieldsOf(document)
	if err != nil {
		return nil, err
	}
	var short map[string]any
	for _, s := range []shortener{
		{items: resultLimit, first: resultLimit, later: resultLimit},
		{items: 20, first: 1000, later: 200},
		{items: 10, first: 1000, later: 200},
		{items: 5, first: 500, later: 200},
		{items: 2, first: 200, later: 200},
		{items: 0, first: 200, later: 200},
	} {
		s.secrets, s.leftOut = secrets, map[string]int{}
		short = s.object(whole, "", s.first)
		if len(s.leftOut) > 0 {
			short["left_out"] = s.leftOut
		}
		if encoded, err := json.Marshal(short); err != nil || len(encoded) <= resultLimit {
			return short, err
		}
	}
	maps.DeleteFunc(short, func(_ string, value any) bool {
		_, nested := value.(map[string]any)
		return nested
	})
	return short, nil
}

// fieldsOf returns a document as JSON has it.
func fieldsOf(document any) (fields map[string]any, err error) {
	encoded, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	err = decoder.Decode(&fields)
	return fields, err
}

// detailedItems is how many of a list's items keep their longer texts.
const detailedItems = 3

type shortener struct {
	items        int // of a list
	first, later int // the bytes of a text, in the first few items of a list and in the others

	secrets text.Redactor
	leftOut map[string]int // by the list's path
}

func (s shortener) object(fields map[string]any, path string, width int) map[string]any {
	short := make(map[string]any, len(fields))
	for name, value := range fields {
		short[name] = s.value(value, strings.TrimPrefix(path+"."+name, "."), width)
	}
	return short
}

func (s shortener) value(value any, path string, width int) any {
	switch value := value.(type) {
	case string:
		return text.Clip(s.secrets.Safe(value), width)
	case map[string]any:
		return s.object(value, path, width)
	case []any:
		short := make([]any, min(len(value), s.items))
		for i := range short {
			if i == detailedItems {
				width = s.later
			}
			short[i] = s.value(value[i], path, width)
		}
		if len(short) < len(value) {
			s.leftOut[path] += len(value) - len(short)
		}
		return short
	}
	return value
}
