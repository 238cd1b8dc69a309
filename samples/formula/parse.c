// Recursive descent, with one function for each rule:
//
//   sum     = product {("+" | "-") product}
//   product = factor {("*" | "/") factor}
//   factor  = ("+" | "-") factor | atom ["^" factor]
//   atom    = number | "x" | "pi" | "(" sum ")" | function "(" sum {"," sum} ")"
#include "parse.h"

#include <ctype.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NESTING = 200, MAX_ARGUMENTS = 2 };

// Kiln has C's library on every device, so the IR calls these by their plain names.
static const struct {
    const char *name, *symbol;
    unsigned arguments;
} functions[] = {
    {"abs", "fabs", 1}, {"atan", "atan", 1}, {"cos", "cos", 1},  {"erf", "erf", 1},
    {"exp", "exp", 1},  {"log", "log", 1},   {"max", "fmax", 2}, {"min", "fmin", 2},
    {"sin", "sin", 1},  {"sqrt", "sqrt", 1}, {"tan", "tan", 1},  {"tanh", "tanh", 1},
};

typedef struct {
    const char *text, *at;
    int nesting;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef real;
    LLVMValueRef x;
    mistake *first;
    jmp_buf give_up;
} parser;

static _Noreturn void fail(parser *p, const char *where, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(p->first->cause, sizeof p->first->cause, format, values);
    va_end(values);
    p->first->offset = where - p->text;
    longjmp(p->give_up, 1);
}

static unsigned char peek(parser *p)
{
    while (isspace((unsigned char)*p->at))
        p->at++;
    return *p->at;
}

static bool take(parser *p, int wanted)
{
    bool found = peek(p) == wanted;
    p->at += found;
    return found;
}

static void expect(parser *p, int wanted, const char *why)
{
    if (!take(p, wanted))
        fail(p, p->at, "expected '%c' %s", wanted, why);
}

static LLVMValueRef call(parser *p, const char *symbol, LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef type = LLVMFunctionType(p->real, (LLVMTypeRef[]){p->real, p->real}, count, false);
    LLVMValueRef callee = LLVMGetNamedFunction(p->module, symbol);
    if (!callee)
        callee = LLVMAddFunction(p->module, symbol, type);
    return LLVMBuildCall2(p->builder, type, callee, arguments, count, "");
}

static LLVMValueRef sum(parser *p);

static LLVMValueRef application(parser *p, const char *symbol, unsigned count)
{
    LLVMValueRef arguments[MAX_ARGUMENTS];
    for (unsigned i = 0; i < count; i++) {
        if (i == 0)
            expect(p, '(', "after a function's name");
        else
            expect(p, ',', "and a second argument");
        arguments[i] = sum(p);
    }
    expect(p, ')', "after the last argument");
    return call(p, symbol, arguments, count);
}

static bool spells(const char *start, int length, const char *word)
{
    return !strncasecmp(start, word, length) && !word[length];
}

static LLVMValueRef name(parser *p)
{
    const char *start = p->at;
    while (isalnum((unsigned char)*p->at))
        p->at++;
    int length = (int)(p->at - start);
    if (spells(start, length, "x"))
        return p->x;
    if (spells(start, length, "pi"))
        return LLVMConstReal(p->real, acos(-1));
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (spells(start, length, functions[i].name))
            return application(p, functions[i].symbol, functions[i].arguments);
    fail(p, start, "unknown name '%.*s': see --help", length < 40 ? length : 40, start);
}

static LLVMValueRef atom(parser *p)
{
    if (isalpha(peek(p)))
        return name(p);
    if (take(p, '(')) {
        LLVMValueRef inner = sum(p);
        expect(p, ')', "to close the bracket");
        return inner;
    }
    char *end;
    double number = strtod(p->at, &end);
    if (end == p->at)
        fail(p, p->at, "expected a number, a name or '('");
    if (isinf(number))
        fail(p, p->at, "this number is too large for a double");
    p->at = end;
    return LLVMConstReal(p->real, number);
}

static LLVMValueRef factor(parser *p)
{
    if (++p->nesting > MAX_NESTING)
        fail(p, p->at, "nested more than %d deep", MAX_NESTING);
    LLVMValueRef value;
    if (take(p, '+')) {
        value = factor(p);
    } else if (take(p, '-')) {
        value = LLVMBuildFNeg(p->builder, factor(p), "");
    } else {
        value = atom(p);
        if (take(p, '^'))
            value = call(p, "pow", (LLVMValueRef[]){value, factor(p)}, 2);
    }
    p->nesting--;
    return value;
}

static LLVMValueRef product(parser *p)
{
    for (LLVMValueRef value = factor(p);;) {
        if (take(p, '*'))
            value = LLVMBuildFMul(p->builder, value, factor(p), "");
        else if (take(p, '/'))
            value = LLVMBuildFDiv(p->builder, value, factor(p), "");
        else
            return value;
    }
}

static LLVMValueRef sum(parser *p)
{
    for (LLVMValueRef value = product(p);;) {
        if (take(p, '+'))
            value = LLVMBuildFAdd(p->builder, value, product(p), "");
        else if (take(p, '-'))
            value = LLVMBuildFSub(p->builder, value, product(p), "");
        else
            return value;
    }
}

static bool build_body(parser *p)
{
    if (setjmp(p->give_up))
        return false;
    LLVMBuildRet(p->builder, sum(p));
    if (peek(p))
        fail(p, p->at, peek(p) == ')' ? "this ')' closes nothing" : "expected one of + - * / ^");
    return true;
}

LLVMValueRef parse_formula(const char *text, LLVMModuleRef module, mistake *first)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef real = LLVMDoubleTypeInContext(context);
    LLVMValueRef formula =
        LLVMAddFunction(module, "formula", LLVMFunctionType(real, &real, 1, false));
    parser p = {.text = text,
                .at = text,
                .module = module,
                .builder = LLVMCreateBuilderInContext(context),
                .real = real,
                .x = LLVMGetParam(formula, 0),
                .first = first};
    LLVMPositionBuilderAtEnd(p.builder, LLVMAppendBasicBlockInContext(context, formula, ""));
    bool built = build_body(&p);
    LLVMDisposeBuilder(p.builder);
    return built ? formula : NULL;
}
