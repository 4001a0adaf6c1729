package blosc

import (
	"bytes"
	"testing"

	"github.com/zarr/zarr/internal/testkit/bytestest"
)

func shuffleWith(config string) bytestest.Case {
	return bytestest.Case{Name: "shuffle", Factory: Shuffle, Config: config}
}

func TestShuffleAgreesWithNumcodecs(t *testing.T) {
	for _, g := range bytestest.Goldens(t) {
		if g.ID != "shuffle" {
			continue
		}
		c, src := shuffleWith(string(g.Config)), bytestest.Sample(g.Length)
		c.Decodes(t, g.Encoded, src)
		if !bytes.Equal(c.Encode(t, src), g.Encoded) {
			t.Errorf("%v gives other bytes", c)
		}
	}
}

func TestShuffleContract(t *testing.T) {
	c := shuffleWith(`{"elementsize":4}`)
	c.Conforms(t)
	t.Run("allocation", c.AllocatesNothing)
}

func TestShuffleSizesAndTails(t *testing.T) {
	for config, want := range map[string]string{
		`{}`:                         "acebdfg",
		`{"elementsize":0}`:          "acebdfg",
		`{"elementsize":"3"}`:        "adbecfg",
		`{"element_size":3}`:         "adbecfg",
		`{"elementsize":2147483647}`: "abcdefg",
	} {
		c := shuffleWith(config)
		if got := c.Encode(t, []byte("abcdefg")); string(got) != want {
			t.Errorf("%s gives %s", config, got)
		}
		c.Decodes(t, []byte(want), []byte("abcdefg"))
	}
	if _, err := Shuffle([]byte(`{"elementsize":-1}`), bytestest.Exactly(8), bytestest.Env{Reading: true}); err == nil {
		t.Error("a negative size passes")
	}
}
