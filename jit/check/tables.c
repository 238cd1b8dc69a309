/* Builds the kiln_check_link that the code exports, with its tables of sites and variables. */
#include "jit/check/parts.h"
#include "jit/ir/where.h"

#include <string.h>

enum { DRIVER_BYTES = sizeof(kiln_check_link) - offsetof(kiln_check_link, run) };

static LLVMValueRef add_constant(const kiln_instrumenter *in, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(in->unit->module, LLVMTypeOf(value), "");
    LLVMSetInitializer(global, value);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(global, true);
    return global;
}

static LLVMValueRef add_text(const kiln_instrumenter *in, const char *text)
{
    return add_constant(in,
                        LLVMConstStringInContext2(in->unit->context, text, strlen(text), false));
}

static LLVMValueRef row(const kiln_instrumenter *in, LLVMValueRef *fields, unsigned count)
{
    return LLVMConstStructInContext(in->unit->context, fields, count, false);
}

static LLVMValueRef number(LLVMTypeRef type, uint64_t value)
{
    return LLVMConstInt(type, value, false);
}

LLVMValueRef kiln_check_add_site(kiln_instrumenter *in, LLVMValueRef instruction,
                                 kiln_check_site site)
{
    g_autofree char *text = kiln_ir_where(instruction);
    g_ptr_array_add(in->sites,
                    row(in, KILN_VALUES(add_text(in, text), number(in->i64, site.used),
                                        number(in->i32, site.bytes), number(in->i32, site.align),
                                        number(in->i32, site.flags))));
    return number(in->i32, in->sites->len - 1);
}

LLVMValueRef kiln_check_add_variable(kiln_instrumenter *in, kiln_check_variable variable,
                                     LLVMValueRef contents)
{
    g_ptr_array_add(
        in->variables,
        row(in, KILN_VALUES(add_text(in, variable.name),
                            contents ? contents : LLVMConstNull(in->pointer),
                            number(in->i64, variable.bytes), number(in->i32, variable.kind),
                            number(in->i32, variable.param))));
    return number(in->i64, kiln_variable_address(in->variables->len - 1));
}

static LLVMValueRef table(const kiln_instrumenter *in, const GPtrArray *rows)
{
    if (!rows->len)
        return LLVMConstNull(in->pointer);
    return add_constant(
        in, LLVMConstArray2(LLVMTypeOf(rows->pdata[0]), (LLVMValueRef *)rows->pdata, rows->len));
}

static LLVMValueRef link_value(const kiln_instrumenter *in)
{
    LLVMValueRef sites = table(in, in->sites), variables = table(in, in->variables);
    LLVMTypeRef rest = LLVMArrayType2(in->i64, DRIVER_BYTES / sizeof(uint64_t));
    return row(in, KILN_VALUES(sites, variables, number(in->i32, in->sites->len),
                               number(in->i32, in->variables->len), LLVMConstNull(rest)));
}

void kiln_check_declare_link(kiln_instrumenter *in)
{
    /* The kernels' own globals may be called anything. */
    LLVMValueRef namesake = LLVMGetNamedGlobal(in->unit->module, KILN_CHECK_LINK);
    if (namesake)
        LLVMSetValueName2(namesake, "", 0);
    in->link = LLVMAddGlobal(in->unit->module, LLVMTypeOf(link_value(in)), KILN_CHECK_LINK);
}

void kiln_check_define_link(kiln_instrumenter *in)
{
    LLVMSetInitializer(in->link, link_value(in));
}
