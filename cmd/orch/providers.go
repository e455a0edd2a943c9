package main

import "orch/orchestrator"

// kinds holds the providers. Each provider's file adds its own in init.
var kinds []orchestrator.Kind
