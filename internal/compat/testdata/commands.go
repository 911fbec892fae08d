package main

// The test adds this file to cmd/msp-verify with go's -overlay, since help does not give a flag's real type.

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func init() {
	root := newRoot()
	root.InitDefaultVersionFlag()
	printCommandSurface(root)
	os.Exit(0)
}

func printCommandSurface(cmd *cobra.Command) {
	traits := []string{cmd.CommandPath()}
	for _, alias := range cmd.Aliases {
		traits = append(traits, "alias "+alias)
	}
	for count := range 4 {
		if cmd.Runnable() && cmd.ValidateArgs(slices.Repeat([]string{"word"}, count)) == nil {
			traits = append(traits, fmt.Sprintf("%d args", count))
		}
	}
	printFlag := func(f *pflag.Flag) {
		fmt.Printf("%s --%s\t%s\tdefault %q", cmd.CommandPath(), f.Name, f.Value.Type(), f.DefValue)
		if f.Shorthand != "" {
			fmt.Printf("\t-%s", f.Shorthand)
		}
		fmt.Println()
		if f.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			traits = append(traits, "requires --"+f.Name)
		}
	}
	cmd.LocalFlags().VisitAll(printFlag)
	cmd.InheritedFlags().VisitAll(printFlag)
	fmt.Println(strings.Join(traits, "\t"))
	for _, child := range cmd.Commands() {
		printCommandSurface(child)
	}
}
