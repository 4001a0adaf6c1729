package references

import (
	"slices"
	"testing"
)

func TestSlabsDivideTheirArrays(t *testing.T) {
	const prime, largePrime = 2_000_003, 100_000_007
	for _, c := range []struct {
		shape []int64
		cut   int
		want  []int64 // or nil
	}{
		{[]int64{}, -1, []int64{}},
		{[]int64{4, 6, 8}, -1, []int64{4, 6, 8}},
		{[]int64{4, 6, 8}, 1, []int64{1, 6, 8}},
		{[]int64{365, 721, 1440}, -1, []int64{1, 721, 1440}},
		{[]int64{365, 73, 144}, -1, []int64{73, 73, 144}},
		{[]int64{2, 3601, 7200}, -1, []int64{1, 13, 7200}},
		{[]int64{3, prime}, -1, []int64{1, prime}},
		{[]int64{2 * prime}, -1, []int64{prime}},
		{[]int64{largePrime}, -1, nil},
	} {
		if got, ok := dividingSlab(c.shape, c.cut, 4); ok != (c.want != nil) || ok && !slices.Equal(got, c.want) {
			t.Errorf("%v has the slab %v (%t), want %v", c.shape, got, ok, c.want)
		}
	}
}

func TestAddressesBecomeWhatReadersTake(t *testing.T) {
	for at, want := range map[string]string{
		"file:///data/a b%20.nc":            "/data/a b%20.nc",
		"https://host:8443/a b/c+d?e#f%.nc": "https://host:8443/a%20b/c%2Bd%3Fe%23f%25.nc",
		"s3://bucket@host:9000/a b@c.nc":    "s3://bucket/a b@c.nc",
		"az://box@account.example/a.nc":     "az://box/a.nc",
		"gs://bucket/a.nc":                  "gs://bucket/a.nc",
		"mem://7/a.nc":                      "",
		"":                                  "",
	} {
		if got, _ := urlOf(at); got != want {
			t.Errorf("%s becomes %q, want %q", at, got, want)
		}
	}
}
