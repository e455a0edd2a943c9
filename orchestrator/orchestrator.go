// Package orchestrator brings surfaces up, pushes the runner and a subject's files to them, follows
// runs and takes the surfaces down again. It reaches machines only through package machine.
package orchestrator
