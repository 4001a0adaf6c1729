package refstore

import "testing"

// rendered maps templates to what Jinja makes of them where i is 7 and s is "ab".
func rendered() map[string]string {
	return map[string]string{
		"a{b}/{{ i }}{{s}}":                "a{b}/7ab",
		"{{ (i + 1) * 1000 - 2 * 3 }}":     "7994",
		"{{ 10 - i - 2 }}":                 "1",
		"{{ -i // 2 }} {{ -i % 3 }}":       "-4 2",
		"{{ i // -2 }} {{ i % -3 }}":       "-4 -2",
		"{{ s ~ i * 2 }} {{ s + 'c' }}":    "ab14 abc",
		`{{ "}}" }}`:                       "}}",
		"{{ '%03d.nc' % i }}":              "007.nc",
		"{{ '%s!' % s }} {{ '%3d' % -i }}": "ab!  -7",
		"{{ '%04d' | format(-i) }}":        "-007",
		"{{ 'x{:02d}'.format(i + 1) }}":    "x08",
		"{{ '{}'.format(s) }}":             "ab",
		"{{ '12' | int + 1 }}":             "13",
		"{{ i | string + s }}":             "7ab",
		"{{ 9223372036854775800 + i }}":    "9223372036854775807",
	}
}

func refused() []string {
	return []string{
		"{{", "{{ }}", "{{ i", "{{ 'open }}", "{{ unknown }}", "{{ i / 2 }}", "{{ i ** 2 }}", "{{ 1.5 }}", "{{ s * 2 }}", "{{ s + i }}",
		"{{ i // 0 }}", "{{ 9223372036854775801 + i }}", "{{ 4611686018427387904 * 2 }}", "{{ '%999999d' % i }}", "{{ '%x' % i }}",
		"{{ s.__class__ }}", "{{ s | upper }}", "{{ s | int }}", "{{- i }}", "{% if i %}", "{# note #}", `{{ 'a\n' }}`,
	}
}

func render(source string) (string, error) {
	t, err := compile(source)
	if err != nil {
		return "", err
	}
	return t.render(&scope{expander: &expander{left: 1 << 20}, locals: map[string]value{"i": int64(7), "s": "ab"}})
}

func TestTemplates(t *testing.T) {
	for source, want := range rendered() {
		if got, err := render(source); got != want || err != nil {
			t.Errorf("%s gives %q and %v, want %q", source, got, err, want)
		}
	}
	for _, source := range refused() {
		if got, err := render(source); err == nil {
			t.Errorf("%s gives %q, want an error", source, got)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for source := range rendered() {
		f.Add(source)
	}
	for _, source := range refused() {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if got, err := render(source); err == nil && len(got) > maxText {
			t.Errorf("the result has %d bytes", len(got))
		}
	})
}
