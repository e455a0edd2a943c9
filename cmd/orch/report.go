package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"orch/fault"
	"orch/receipts"
	"orch/receipts/report"
)

func init() { verbs = append(verbs, reportCommand) }

var textFormats = map[string]func(io.Writer, *receipts.Review) error{
	"markdown": report.Markdown,
	"junit":    report.JUnit,
	"github":   report.GitHub,
}

func reportCommand() *cobra.Command {
	var format, output, subject string
	cmd := &cobra.Command{
		Use:   "report RECEIPT...",
		Short: "Write receipts as HTML, Markdown, JUnit XML or GitHub annotations",
		Long: "Report writes to the file that -o names, or else to stdout; HTML that would go to a terminal goes\n" +
			"to report.html. It exits 0 whatever the verdicts, and 2 after writing if a receipt is damaged.\n\n" + receiptHelp,
		Example: "  orch report receipts/runs -o report.html\n  orch report receipts/runs --format markdown >> \"$GITHUB_STEP_SUMMARY\"",
		Args:    someReceipts,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if implied := map[string]string{".md": "markdown", ".xml": "junit"}[strings.ToLower(filepath.Ext(output))]; implied != "" && !cmd.Flags().Changed("format") {
				format = implied
			}
			if format == "html" && output == "" && term.IsTerminal(int(os.Stdout.Fd())) {
				output = "report.html"
			}
			opener, err := gapsOf(subject)
			if err != nil {
				return err
			}
			review, write, err := prepareReport(format, opener.Opener, paths)
			if err != nil {
				return err
			}
			if err := opener.used(review); err != nil {
				return err
			}
			if output == "" || output == "-" {
				if err := write(cmd.OutOrStdout()); err != nil {
					return err
				}
				return review.DamageErr()
			}
			if err := report.WriteFile(output, write); err != nil {
				return fault.User("write the report: %w", err).Hint("Name a writable file with -o.")
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Report:", fault.Plain(output))
			return review.DamageErr()
		},
	}
	cmd.Flags().StringVar(&format, "format", "html", "html, markdown, junit or github; -o implies it by .md or .xml")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `FILE`")
	cmd.Flags().StringVar(&subject, "subject", "", gapsHelp)
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"html", "markdown", "junit", "github"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func prepareReport(format string, opener receipts.Opener, paths []string) (*receipts.Review, func(io.Writer) error, error) {
	if format == "html" {
		page, err := report.NewPage(opener, paths...)
		if err != nil {
			return nil, nil, err
		}
		return page.Review, page.Write, nil
	}
	write, ok := textFormats[format]
	if !ok {
		return nil, nil, fault.User("--format: there is no format %q", format).Hint("The formats are html, markdown, junit and github.")
	}
	all, err := opener.Open(paths...)
	if err != nil {
		return nil, nil, err
	}
	review := receipts.NewReview(all)
	return review, func(w io.Writer) error { return write(w, review) }, nil
}
