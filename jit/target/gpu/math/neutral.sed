# Turns the linked library into target-neutral IR that gives the same bits everywhere.
/^target /d
/^!llvm\.(module\.flags|ident|errno)/d
/^!opencl\./d
s/ addrspace\(4\)//g
s/"(target-cpu|target-features|frame-pointer)"="[^"]*"//g
s/ convergent / nounwind /
s/ contract / /
s/, !fpmath ![0-9]+//
/^declare .*@llvm\.fmuladd\./d
s/@llvm\.fmuladd\./@llvm.fma./
