// A tool that lists the declarations of a Go file, without the functions' bodies.
//
// Load it with "isolation": "process". Go's runtime starts threads and installs signal handlers as
// soon as the library is loaded, and two such runtimes cannot safely share a process.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"strings"
)

const description = `{
	"name": "go_outline",
	"version": "1.0",
	"description": "Outlines Go files."
}`

const listing = `{"tools": [{
	"name": "go_outline",
	"description": "List the declarations of a Go file, each after its line number.",
	"risk": "read",
	"input_schema": {
		"type": "object",
		"properties": {"file": {"type": "string", "format": "path"}},
		"required": ["file"],
		"additionalProperties": false
	}
}]}`

func outline(path string) (string, error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
		fmt.Fprintf(&text, "%d: ", positions.Position(declaration.Pos()).Line)
		if err := printer.Fprint(&text, positions, declaration); err != nil {
			return "", err
		}
		text.WriteByte('\n')
	}
	return text.String(), nil
}

func main() {}
