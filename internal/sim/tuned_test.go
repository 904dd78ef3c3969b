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
	var lines []string
	for _, w := range Workloads() {
		for _, p := range Policies() {
			if len(p.choices) == 0 {
				continue
			}
			key := w.Name + "/" + p.Name
			if !*retune {
				if stored, err := p.Stored(w.Name); err != nil || !strings.Contains(string(tunedJSON), `"`+key+`"`) || !slices.Contains(p.choices, stored.Settings) {
					t.Errorf("%s: stored settings %+v are missing or not among its choices (%v)", key, stored.Settings, err)
				}
				continue
			}
			tuned, err := p.Tuned(t.Context(), w)
			if err != nil {
				t.Fatal(err)
			}
			settings, _ := json.Marshal(tuned.Settings)
			lines = append(lines, `  "`+key+`": `+string(settings))
		}
	}
	if *retune {
		if err := os.WriteFile("tuned.json", []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
