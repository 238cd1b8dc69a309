/* What the parts of the parser share. PTX declares every name but a label before its use. */
#ifndef KILN_TESTS_DOUBLES_CUDA_PTX_PARSE_H
#define KILN_TESTS_DOUBLES_CUDA_PTX_PARSE_H

#include "tests/doubles/cuda/ptx/scan.h"

typedef enum {
    SYMBOL_REGISTER, /* value: its slot, or the first of `bytes` for the likes of %r<9> */
    SYMBOL_FRAME,    /* value: its offset */
    SYMBOL_ADDRESS,  /* value: its address in global memory or the kernel's parameters */
    SYMBOL_SHARED,   /* value: its index in the module */
    SYMBOL_FUNCTION, /* value: the same */
    SYMBOL_LABEL,    /* value: its index in the code */
    SYMBOL_TABLE,    /* value: its index in the targets */
} symbol_kind;

typedef struct {
    symbol_kind kind;
    uint64_t value;
    uint32_t bytes;
    ptx_space space;
} symbol;

typedef struct {
    const char *name;
    bool in_table;
    unsigned index; /* of the op, or in the targets */
} label_use;

typedef struct {
    scanner in;
    ptx_module *module;
    GPtrArray *scopes;   /* tables of names to symbols, the module's first */
    GHashTable *opcodes; /* text to ptx_op, so that each is decoded once */
    ptx_function *function;
    GArray *label_uses; /* yet to be resolved */
} parser;

typedef struct {
    const char *name;
    ptx_type type;
    uint32_t alignment;
    uint64_t bytes; /* 0 for an array of no given length */
} declaration;

void parse_open_scope(parser *p);
void parse_close_scope(parser *p);
void parse_define(parser *p, const char *name, symbol meaning);
/* Looks in every open scope. NULL if it is in none. */
const symbol *parse_find(const parser *p, const char *name);
/* The address of a variable outside any frame or of a function, which then counts as used. */
uint64_t parse_address_of(parser *p, const symbol *named);

/* What follows the state space, up to any initialiser. */
declaration parse_declaration(parser *p);
/* Gives the variable a place in the function's frame. */
ptx_span parse_define_in_frame(parser *p, declaration declared, ptx_space space);
/* A whole statement. False if the token starts none that declares such a variable. */
bool parse_module_variable(parser *p, bool is_extern);

void parse_body(parser *p);
void parse_instruction(parser *p, const char *opcode, ptx_op guarded);
uint32_t parse_new_slots(parser *p, unsigned count);
uint32_t parse_register(parser *p);

#endif
