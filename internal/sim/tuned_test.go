package sim

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var retune = flag.Bool("retune", false, "tune every baseline on every workload, and write tuned.json")

func TestStoredSettings(t *testing.T) {
	var stored map[string]Settings
	if err := json.Unmarshal(tunedJSON, &stored); err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, w := range benchmark(t) {
		for _, p := range Policies() {
			key := w.Name + "/" + p.Name
			settings, found := stored[key]
			switch settings.Uses = (Uses{}); {
			case len(p.choices) == 0:
			case *retune:
				tuned, err := p.Tuned(t.Context(), w)
				if err != nil {
					t.Fatal(err)
				}
				text, _ := json.Marshal(tuned.Settings)
				lines = append(lines, `  "`+key+`": `+string(text))
			case !found || !slices.Contains(p.choices, settings):
				t.Errorf("%s: stored settings %+v are missing or not among its choices", key, settings)
			}
		}
	}
	if *retune {
		if err := os.WriteFile("tuned.json", []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
