#include <cstdio>
#include <kiln.h>

int main()
{
    std::puts(kiln_version());
}
