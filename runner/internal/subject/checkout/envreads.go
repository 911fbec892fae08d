package checkout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strconv"
	"strings"

	"msp-verify/runner/internal/subject/profile"
)

// maxNameLength keeps constants that double each other from filling the memory.
const maxNameLength = 200

// lookUpName matches os.Getenv, os.LookupEnv and the helpers that wrap them.
var lookUpName = regexp.MustCompile(`(?i)env`)

// envReads finds the variables that one package of a generated connector reads.
type envReads struct {
	// credentials says that the package reads nothing else.
	credentials bool
	constants   map[string]string
	// found is in the order of the source.
	found settings
}

func settingsReadIn(dir string, credentials bool) (settings, error) {
	paths, err := goFiles(dir)
	if err != nil {
		return nil, err
	}
	r := envReads{credentials: credentials, constants: map[string]string{}}
	var files []*ast.File
	for _, path := range paths {
		// A syntax error is for the compiler to report.
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if file == nil {
			return nil, err
		}
		files = append(files, file)
		ast.Inspect(file, r.noteConstants)
	}
	for _, file := range files {
		ast.Inspect(file, r.noteReads)
	}
	return r.found, nil
}

func (r *envReads) noteConstants(node ast.Node) bool {
	if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Names) == len(spec.Values) {
		for i, name := range spec.Names {
			r.constants[name.Name] = r.text(spec.Values[i])
		}
	}
	return true
}

// noteReads meets a read's if statement before the read itself, so what the statement shows comes first.
func (r *envReads) noteReads(node ast.Node) bool {
	branch, ok := node.(*ast.IfStmt)
	if !ok || branch.Init == nil {
		for _, name := range r.readBy(node) {
			r.add(setting{name: name, optional: !r.credentials, sensitive: r.credentials})
		}
		return true
	}
	for inner := range ast.Preorder(branch.Init) {
		for _, name := range r.readBy(inner) {
			switch {
			case mentions(branch.Body, "TemplateVars"):
				// It is a part of the address, and a plain else gives its default.
				_, hasDefault := branch.Else.(*ast.BlockStmt)
				r.add(setting{name: name, optional: hasDefault})
			case mentions(branch.Body, "AuthSource"), mentions(branch.Body, "markEnvOverride"):
				r.add(setting{name: name, sensitive: true})
			}
		}
	}
	return true
}

// add leaves out switches, which a name such as X_AUTH_ROLE would else have taken for credentials.
func (r *envReads) add(s setting) {
	isSwitch := controlName.MatchString(s.name) && (s.optional || r.credentials) || optionName.MatchString(s.name) && s.optional
	if !isSwitch && !profile.ReservedVariable.MatchString(s.name) {
		r.found = r.found.plus(s)
	}
}

// readBy gives the names that a call looks up in the environment.
func (r *envReads) readBy(node ast.Node) (names []string) {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return nil
	}
	function := call.Fun
	if selector, ok := function.(*ast.SelectorExpr); ok {
		function = selector.Sel
	}
	if name, ok := function.(*ast.Ident); !ok || !lookUpName.MatchString(name.Name) {
		return nil
	}
	for i, arg := range call.Args {
		// A later argument is another name or a default.
		if name := r.text(arg); upperName.MatchString(name) && (i == 0 || strings.Contains(name, "_")) {
			names = append(names, name)
		}
	}
	return names
}

// text is the value of a string that is made of literals and constants, and else empty.
func (r *envReads) text(expr ast.Expr) (text string) {
	switch e := expr.(type) {
	case *ast.BasicLit:
		text, _ = strconv.Unquote(e.Value)
	case *ast.Ident:
		text = r.constants[e.Name]
	case *ast.BinaryExpr:
		if left, right := r.text(e.X), r.text(e.Y); left != "" && right != "" && len(left)+len(right) <= maxNameLength {
			text = left + right
		}
	}
	return text
}

func mentions(node ast.Node, identifier string) bool {
	for inner := range ast.Preorder(node) {
		if name, ok := inner.(*ast.Ident); ok && name.Name == identifier {
			return true
		}
	}
	return false
}
