package engine

import (
	"github.com/submitqueue/submit-queue/internal/build"
	"github.com/submitqueue/submit-queue/internal/config"
)

// guards name the files that no change may break, since the queue would stop once it had landed.
func (l *lane) guards() build.Guards {
	guards := build.Guards{ConfigPath: config.Path}
	if l.isDefault {
		guards.CheckConfig = func(data []byte) error {
			_, err := ParseConfig(config.Path, data)
			return err
		}
	}
	return guards
}
