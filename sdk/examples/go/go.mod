module example.com/go_outline

go 1.21
