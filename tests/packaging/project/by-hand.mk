CFLAGS = -O2 -MMD
CPPFLAGS = -DOFFSET=7

main: main.o squares.o

version: version.cpp
	$(CXX) $< -o $@ $(shell pkg-config --cflags --libs kiln)
