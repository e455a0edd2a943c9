package atspi

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"orch/backends"
)

// inFlight stays below the number of pending replies that a bus allows one connection.
const inFlight = 32

// control is an element as it was read.
type control struct {
	tree        *Tree
	node        node
	parent      *control // nil for an application
	role, label string
	gone        bool
	children    []*control
}

// Elements implements backends.Accessibility. An application may also go by its name in apps.
func (t *Tree) Elements(ctx context.Context, ref backends.AppRef, apps []backends.App, limit int) ([]backends.Element, bool, error) {
	if err := t.connect(ctx); err != nil {
		return nil, false, err
	}
	nodes, err := t.find(ctx, ref, apps)
	if err != nil {
		return nil, false, err
	}
	var roots []*control
	for _, n := range nodes {
		roots = append(roots, &control{tree: t, node: n})
	}
	truncated := false
	seen := map[node]bool{}
	for level := roots; len(level) > 0; {
		below, err := t.readLevel(ctx, level)
		if err != nil {
			return nil, false, fmt.Errorf("read the accessibility tree: %w", err)
		}
		var next []*control
		for i, parent := range level {
			for _, n := range below[i] {
				if len(roots)+len(seen) >= limit {
					truncated = true
				} else if !seen[n] {
					seen[n] = true
					next = append(next, parent.adopt(n))
				}
			}
		}
		level = next
	}
	return flatten(nil, roots), truncated, nil
}

func (c *control) adopt(n node) *control {
	child := &control{tree: c.tree, node: n, parent: c}
	c.children = append(c.children, child)
	return child
}

// readLevel fills in each control and returns its children.
func (t *Tree) readLevel(ctx context.Context, level []*control) ([][]node, error) {
	below := make([][]node, len(level))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	for i, c := range level {
		group.Go(func() (err error) {
			if c.role, c.label, err = t.describe(ctx, c.node); err == nil {
				below[i], err = t.children(ctx, c.node)
			}
			if c.gone = answered(err); c.gone {
				return nil // It vanished during the walk.
			}
			return err
		})
	}
	return below, group.Wait()
}

func (t *Tree) describe(ctx context.Context, n node) (role, label string, err error) {
	if err := t.call(ctx, n, accessible+".GetRoleName", &role); err != nil {
		return "", "", err
	}
	label, err = t.name(ctx, n)
	return role, label, err
}

func flatten(list []backends.Element, controls []*control) []backends.Element {
	for _, c := range controls {
		if !c.gone {
			list = flatten(append(list, backends.Element{Role: c.role, Label: c.label, Control: c}), c.children)
		}
	}
	return list
}
