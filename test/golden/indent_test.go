package golden

import (
	"encoding/json"
	"strings"
)

// Members that fit in this many bytes share a line, so that a rule or a condition reads as one.
const lineWidth = 160

// indent lays out compact JSON, and changes nothing but its white space.
func indent(compact string) (string, error) {
	var value json.RawMessage
	if err := json.Unmarshal([]byte(compact), &value); err != nil {
		return "", err
	}
	return layOut(string(value), "") + "\n", nil
}

// layOut takes valid JSON, so it meets no errors.
func layOut(value, margin string) string {
	if len(margin)+len(value) <= lineWidth || !strings.ContainsAny(value[:1], "{[") {
		return value
	}
	decoder := json.NewDecoder(strings.NewReader(value))
	opening, _ := decoder.Token()
	inner := margin + "  "
	var lines []string
	for decoder.More() {
		line := inner
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			quoted, _ := json.Marshal(key)
			line += string(quoted) + ": "
		}
		var member json.RawMessage
		_ = decoder.Decode(&member)
		lines = append(lines, line+layOut(string(member), inner))
	}
	return value[:1] + "\n" + strings.Join(lines, ",\n") + "\n" + margin + value[len(value)-1:]
}
