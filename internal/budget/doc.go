// Package budget holds the queue to what it may cost: requests, points, writes, time and memory, counted at the sandbox while
// the engine runs in-process through hours of the sandbox's time. It has only tests; docs/limits.md has their figures.
package budget
