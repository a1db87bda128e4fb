# Belay's linker flags hide the Go runtime's symbols, which a c-shared library would export.
libgo_outline.so: go.mod $(wildcard *.go *.c)
	CGO_ENABLED=1 CGO_CFLAGS="$$(pkg-config --cflags belay)" go build -buildmode=c-shared \
	    -buildvcs=false -ldflags="-extldflags '$$(pkg-config --libs belay)'" -o $@
