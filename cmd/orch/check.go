package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"orch/conformance"
	"orch/fault"
	"orch/parity/profile"
	"orch/receipts"
	"orch/receipts/report"
	"orch/recording"
)

func init() { verbs = append(verbs, checkCommand) }

const receiptHelp = "A RECEIPT is a receipt's folder, its receipt.json, or a folder above several."

func checkCommand() *cobra.Command {
	var accept bool
	var subject string
	cmd := &cobra.Command{
		Use:   "check RECEIPT...",
		Short: "Judge stored receipts again, offline",
		Long: "Check verifies each receipt's digests, applies the rules and the known gaps to its recording,\n" +
			"compares the receipts with each other, and exits as orch parity would.\n\n" + receiptHelp,
		Example: "  orch check receipts/runs\n  orch check --accept receipts/runs\n  orch check --subject my-server.yaml receipts/runs",
		Args:    someReceipts,
		RunE: func(cmd *cobra.Command, paths []string) error {
			opener, err := gapsOf(subject)
			if err != nil {
				return err
			}
			all, err := opener.Open(paths...)
			if err != nil {
				return err
			}
			review := receipts.NewReview(all)
			if err := opener.used(review); err != nil {
				return err
			}
			if accept {
				return draftGaps(cmd, review)
			}
			if err := report.Terminal(cmd.OutOrStdout(), review); err != nil {
				return err
			}
			return review.Err()
		},
	}
	cmd.Flags().BoolVar(&accept, "accept", false, "print known_gaps entries that would excuse the failures, with reasons to fill in")
	cmd.Flags().StringVar(&subject, "subject", "", gapsHelp)
	return cmd
}

func someReceipts(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return fault.User("%s: name at least one receipt", cmd.Name()).Hint("%s orch parity writes them below receipts/runs.", receiptHelp)
	}
	return nil
}

func draftGaps(cmd *cobra.Command, review *receipts.Review) error {
	if err := review.DamageErr(); err != nil {
		return err
	}
	n, err := report.Drafts(cmd.OutOrStdout(), review)
	if n == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "No task failed unexcused, so there is nothing to accept.")
	} else {
		fmt.Fprintf(cmd.ErrOrStderr(), "Drafted %s. Copy those that you accept to the subject's known_gaps and give each a reason.\n", receipts.Count(n, "gap"))
	}
	return err
}

const gapsHelp = "apply this profile's known gaps (`NAME|FILE`) to its receipts, in place of the recorded ones"

// A gapOpener opens receipts with the present gaps of the named subject, if one is named.
type gapOpener struct {
	receipts.Opener
	name string
}

func gapsOf(nameOrFile string) (gapOpener, error) {
	if nameOrFile == "" {
		return gapOpener{}, nil
	}
	p, err := profile.Load(nameOrFile)
	if err != nil {
		return gapOpener{}, err
	}
	return gapOpener{name: p.Name, Opener: receipts.Opener{Gaps: func(s recording.Subject) []conformance.Gap {
		if s.Name == p.Name {
			return p.KnownGaps
		}
		return s.KnownGaps
	}}}, nil
}

// used fails if no receipt is of the named subject.
func (o gapOpener) used(review *receipts.Review) error {
	for _, r := range review.Receipts {
		if o.name == "" || o.name == r.Subject.Name {
			return nil
		}
	}
	return fault.User("--subject: no receipt is of %s; the first is of %s", o.name, review.Receipts[0].Subject.Name).
		Hint("Name the profile that the receipts were made with.")
}
