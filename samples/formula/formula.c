// An application with a JIT of its own. It builds IR for a formula with its own LLVM, of version
// 14 or later, and has Kiln run that IR at many points on the default device. To check the values,
// its LLVM also compiles the formula for the host. The two never meet, as Kiln's LLVM is in
// another process.
//
//   gcc formula.c parse.c -o formula $(pkg-config --cflags --libs kiln) -lm
//       $(llvm-config-14 --cflags --ldflags --libs)
#include "parse.h"

#include <kiln.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/ExecutionEngine.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: formula [-n POINTS] [FORMULA]...\n"
    "Integrates each formula over x from 0 to 1. With none, reads one from each line of input.\n"
    "\n"
    "  -n POINTS   how many points to sample (default: 1000000)\n"
    "\n"
    "A formula is made of x, pi, numbers, + - * / ^, brackets, and the functions abs, atan, cos,\n"
    "erf, exp, log, max, min, sin, sqrt, tan and tanh.\n";

enum { MAX_POINTS = 100000000 };

static void must(bool succeeded, const char *why)
{
    if (!succeeded) {
        fprintf(stderr, "formula: %s\n", why ? why : kiln_error_message());
        exit(1);
    }
}

// void tabulate(double *y, double step) { i = kiln_global_id(0); y[i] = formula((i + 0.5) * step);
// }
static void add_kernel(LLVMModuleRef module, LLVMValueRef formula)
{
    LLVMTypeRef real = LLVMDoubleType(), dimension = LLVMInt32Type();
    LLVMTypeRef id_type = LLVMFunctionType(LLVMInt64Type(), &dimension, 1, false);
    LLVMValueRef id = LLVMAddFunction(module, "kiln_global_id", id_type);
    LLVMTypeRef parameters[] = {LLVMPointerType(real, 0), real};
    LLVMValueRef kernel =
        LLVMAddFunction(module, "tabulate", LLVMFunctionType(LLVMVoidType(), parameters, 2, false));
    LLVMAddTargetDependentFunctionAttr(kernel, "kiln-kernel", "");

    LLVMBuilderRef b = LLVMCreateBuilder();
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlock(kernel, ""));
    LLVMValueRef zero = LLVMConstNull(dimension);
    LLVMValueRef i = LLVMBuildCall2(b, id_type, id, &zero, 1, "i");
    LLVMValueRef middle =
        LLVMBuildFAdd(b, LLVMBuildSIToFP(b, i, real, ""), LLVMConstReal(real, 0.5), "");
    LLVMValueRef x = LLVMBuildFMul(b, middle, LLVMGetParam(kernel, 1), "x");
    LLVMValueRef y = LLVMBuildCall2(b, LLVMGlobalGetValueType(formula), formula, &x, 1, "y");
    LLVMBuildStore(b, y, LLVMBuildGEP2(b, real, LLVMGetParam(kernel, 0), &i, 1, ""));
    LLVMBuildRetVoid(b);
    LLVMDisposeBuilder(b);
}

// Bitcode, unlike text, can be read by every later LLVM.
static kiln_kernel *register_kernel(LLVMModuleRef ir)
{
    kiln_module *module;
    kiln_kernel *kernel;
    LLVMMemoryBufferRef code = LLVMWriteBitcodeToMemoryBuffer(ir);
    must(!kiln_module_register(NULL, LLVMGetBufferStart(code), LLVMGetBufferSize(code),
                               KILN_DESC(kiln_module_desc, .name = "formula"), &module),
         NULL);
    must(!kiln_module_kernel(module, "tabulate", &kernel), NULL);
    LLVMDisposeMemoryBuffer(code);
    kiln_module_release(module);
    return kernel;
}

static void tabulate_on_device(kiln_queue *queue, LLVMModuleRef ir, double *y, size_t points)
{
    double step = 1.0 / (double)points;
    kiln_kernel *kernel = register_kernel(ir);
    must(!kiln_launch(queue, kernel, (kiln_arg[]){KILN_ARG(y), KILN_ARG(step)}, 2,
                      KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(points))),
         NULL);
    kiln_kernel_release(kernel);
    must(!kiln_queue_wait(queue), NULL);
}

// Takes the module. Math functions differ in their last bits from one device to another.
static size_t count_wrong(LLVMModuleRef ir, const double *y, size_t points)
{
    LLVMExecutionEngineRef engine;
    char *error = NULL;
    bool failed = LLVMCreateMCJITCompilerForModule(&engine, ir, NULL, 0, &error);
    must(!failed, error);
    double (*formula)(double) = (double (*)(double))LLVMGetFunctionAddress(engine, "formula");
    size_t wrong = 0;
    for (size_t i = 0; i < points; i++) {
        double expected = formula(((double)i + 0.5) * (1.0 / (double)points));
        if (isfinite(expected))
            wrong += !(fabs(y[i] - expected) <= 1e-9 * (1 + fabs(expected)));
        else
            wrong += isnan(expected) ? !isnan(y[i]) : y[i] != expected;
    }
    LLVMDisposeExecutionEngine(engine);
    return wrong;
}

static void show_mistake(const char *text, int line, const mistake *first)
{
    fprintf(stderr, "formula:%d:%zu: %s\n  %s\n  ", line, first->offset + 1, first->cause, text);
    for (size_t i = 0; i < first->offset; i++)
        fputc(text[i] == '\t' ? '\t' : ' ', stderr);
    fputs("^\n", stderr);
}

static bool integrate(kiln_queue *queue, const char *text, int line, size_t points)
{
    mistake first;
    LLVMModuleRef ir = LLVMModuleCreateWithName("formula");
    LLVMValueRef formula = parse_formula(text, ir, &first);
    if (!formula) {
        show_mistake(text, line, &first);
        LLVMDisposeModule(ir);
        return false;
    }
    LLVMModuleRef for_host = LLVMCloneModule(ir);
    add_kernel(ir, formula);
    double *y = kiln_malloc_host(queue, points * sizeof *y);
    must(y, NULL);
    tabulate_on_device(queue, ir, y, points);
    LLVMDisposeModule(ir);

    double total = 0;
    for (size_t i = 0; i < points; i++)
        total += y[i];
    size_t wrong = count_wrong(for_host, y, points);
    printf("%s integrates to %.12g: %zu wrong of %zu\n", text, total / (double)points, wrong,
           points);
    fflush(stdout);
    must(!kiln_free(queue, y), NULL);
    return wrong == 0;
}

static bool integrate_lines(kiln_queue *queue, size_t points)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    bool all_right = true;
    char *buffer = NULL;
    size_t capacity = 0;
    if (isatty(STDIN_FILENO))
        puts("Type a formula in x, such as 4 / (1 + x^2). Ctrl-D ends.");
    for (int line = 1; getline(&buffer, &capacity, stdin) >= 0; line++) {
        char *text = buffer + (strncmp(buffer, byte_order_mark, 3) ? 0 : 3);
        text[strcspn(text, "\r\n")] = 0;
        if (text[strspn(text, " \t")])
            all_right &= integrate(queue, text, line, points);
    }
    free(buffer);
    return all_right;
}

static size_t parse_points(const char *text)
{
    char *end;
    long points = strtol(text, &end, 10);
    if (*end || points < 1 || points > MAX_POINTS) {
        fprintf(stderr, "formula: -n is '%s', but must be a whole number from 1 to %d\n", text,
                MAX_POINTS);
        exit(2);
    }
    return points;
}

int main(int argc, char **argv)
{
    // Not getopt, which would take a formula such as -x for an option.
    size_t points = 1000000;
    int first = 1;
    if (argc > 1 && !strcmp(argv[1], "-n")) {
        points = parse_points(argc > 2 ? argv[2] : "");
        first = 3;
    }
    if (first < argc && !strcmp(argv[first], "--help"))
        return fputs(help, stdout) < 0;
    for (int i = first; i < argc; i++)
        if (!strncmp(argv[i], "--", 2) || !strcmp(argv[i], "-n")) {
            fprintf(stderr, "formula: '%s' is unknown or out of place\n%s", argv[i], help);
            return 2;
        }

    LLVMLinkInMCJIT();
    must(!LLVMInitializeNativeTarget() && !LLVMInitializeNativeAsmPrinter(),
         "this LLVM cannot compile for the host");
    kiln_queue *queue;
    must(!kiln_queue_create(NULL, NULL, &queue), NULL);
    bool all_right = first < argc || integrate_lines(queue, points);
    for (int i = first; i < argc; i++)
        all_right &= integrate(queue, argv[i], i - first + 1, points);
    kiln_queue_release(queue);
    return !all_right;
}
