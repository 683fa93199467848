package cli_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// eachNode visits the syntax of all source files under internal/, tests aside.
func eachNode(visit func(folder string, at token.Position, node ast.Node)) {
	files := token.NewFileSet()
	must(0, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		folder := filepath.ToSlash(must(filepath.Rel("..", filepath.Dir(path))))
		for node := range ast.Preorder(must(parser.ParseFile(files, path, nil, parser.ParseComments))) {
			visit(folder, files.Position(node.Pos()), node)
		}
		return nil
	}))
}

func TestOnlyTheCommandLineNamesItsFlags(t *testing.T) {
	var names []string
	for _, entry := range commandFlags() {
		names = append(names, strings.Fields(entry)[1:]...)
	}
	flag := regexp.MustCompile(`[" ](` + strings.Join(names, "|") + `)[" .,]`)
	eachNode(func(folder string, at token.Position, node ast.Node) {
		if text, ok := node.(*ast.BasicLit); ok && folder != "cli" && flag.MatchString(text.Value) {
			t.Errorf("%s: %s", at, text.Value)
		}
	})
}

func TestNoAssignmentHidesInACondition(t *testing.T) {
	eachNode(func(_ string, at token.Position, node ast.Node) {
		var init ast.Stmt
		switch node := node.(type) {
		case *ast.IfStmt:
			init = node.Init
		case *ast.SwitchStmt:
			init = node.Init
		}
		if assignment, ok := init.(*ast.AssignStmt); init != nil && (!ok || assignment.Tok != token.DEFINE) {
			t.Errorf("%s: put the statement on a line of its own", at)
		}
	})
}
