// Linked into a program that writes audio to its standard output. Windows would otherwise put a
// carriage return before each byte that is a line feed.
#include <fcntl.h>
#include <io.h>
#include <stdio.h>

__attribute__((constructor)) static void set_binary_output(void) {
    _setmode(_fileno(stdout), _O_BINARY);
}
