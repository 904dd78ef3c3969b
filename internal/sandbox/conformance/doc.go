// Package conformance has only tests. They hold the sandbox, and the traffic that sandboxes recorded, to GitHub's own
// specifications and client, and are skipped unless the environment says where those are.
package conformance
