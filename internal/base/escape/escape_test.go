package escape

import "testing"

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		`größe 温度 "a\b"`:   `größe 温度 "a\b"`,
		"a\x1b[2J\n\x7f":   `a\x1b[2J\n\x7f`,
		"\u009b\u202e\x9b": `\u009b\u202e\x9b`,
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %s, want %s", text, got, want)
		}
	}
	if got := string(JSON([]byte("[\n\"é\x7f\u009b\u202e\"]"))); got != "[\n"+`"é\u007f\u009b\u202e"]` {
		t.Errorf("EscapeJSON gives %q", got)
	}
}
