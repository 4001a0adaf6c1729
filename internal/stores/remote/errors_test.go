package remote

import "testing"

func TestScrub(t *testing.T) {
	for text, want := range map[string]string{
		`Get "https://u:p@host/k?sig=1": EOF`:       `Get "https://host/k": EOF`,
		`GET https://host/k?sig=1 was refused`:      `GET https://host/k was refused`,
		`parse "/k?a=\"b c\"&sig=1": a bad escape`:  `parse "/k": a bad escape`,
		`"http://a/?sig=1", then "http://b/?sig=2"`: `"http://a/", then "http://b/"`,
		`is the server running?`:                    `is the server running?`,
	} {
		if got := Scrub(text); got != want {
			t.Errorf("Scrub(%q) is %q, want %q", text, got, want)
		}
	}
}
