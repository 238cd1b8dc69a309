#include "jit/dialect/cuda/demangle.h"

#include <llvm/Demangle/Demangle.h>

#include <cstring>

namespace
{

/* Without the underscore it would take "f" for the type float. */
bool parse(llvm::ItaniumPartialDemangler &demangler, const char *symbol)
{
    return std::strncmp(symbol, "_Z", 2) == 0 && !demangler.partialDemangle(symbol);
}

} // namespace

char *kiln_demangle_name(const char *symbol)
{
    llvm::ItaniumPartialDemangler demangler;
    if (!parse(demangler, symbol))
        return nullptr;
    return demangler.isFunction() ? demangler.getFunctionName(nullptr, nullptr)
                                  : demangler.finishDemangle(nullptr, nullptr);
}

char *kiln_demangle_parameters(const char *symbol)
{
    llvm::ItaniumPartialDemangler demangler;
    return parse(demangler, symbol) ? demangler.getFunctionParameters(nullptr, nullptr) : nullptr;
}
