
# Builds DIR/server from the C files there, on this library as if it were installed.
.PHONY: program
program: build/liboneloop.a
	@mkdir -p build/include && ln -sfn ../.. build/include/oneloop
	@. tests/lab/common.sh && dir=$$(absolute "$${DIR:-/}") && \
		{ [ -f "$$dir/main.c" ] || die 'Name a directory with a main.c, as in: make program DIR=~/kv'; } && \
		$(CC) -std=c11 -D_GNU_SOURCE -pthread -Ibuild/include -Ibuild/include/oneloop $(CPPFLAGS) $(CFLAGS) \
			$(LDFLAGS) "$$dir"/*.c $< $(LDLIBS) -o "$$dir/server" && echo "Built $$dir/server"
