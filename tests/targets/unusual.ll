; Types and operations that C and OpenCL C seldom make, but other front ends do.

%wide = type { i8, i128, <3 x float> }

@words = constant [2 x ptr] [ptr @first, ptr getelementptr (i8, ptr @first, i64 2)]
@first = constant [4 x i8] c"abc\00"
@empty = constant [0 x i32] zeroinitializer
@no_room = addrspace(3) global [0 x i32] undef
@shared = addrspace(3) global [4 x %wide] undef

define void @odd_integers(ptr %p, i1 %flag, i24 %small, i64 %n) {
  %a = load i3, ptr %p
  %b = sdiv i3 %a, 3
  store i3 %b, ptr %p
  %c = load i65, ptr %p
  %small.wide = sext i24 %small to i65
  %d = udiv i65 %c, %small.wide
  store i65 %d, ptr %p
  %e = load i200, ptr %p
  %f = mul i200 %e, %e
  %g = select i1 %flag, i200 %e, i200 %f
  store volatile i200 %g, ptr %p
  %h = load volatile i128, ptr %p
  %i = call { i128, i1 } @llvm.smul.with.overflow(i128 %h, i128 %h)
  store { i128, i1 } %i, ptr %p
  ret void
}

define void @wide_conversions(ptr %p, double %x) {
  %a = load volatile i128, ptr %p
  %b = sitofp i128 %a to float
  store volatile float %b, ptr %p
  %c = fptoui double %x to i128
  store volatile i128 %c, ptr %p
  %d = load volatile <2 x i128>, ptr %p
  %e = uitofp <2 x i128> %d to <2 x double>
  store <2 x double> %e, ptr %p
  ret void
}

define void @vectors(ptr %p, <3 x i16> %v, half %h, i32 %lane) {
  %a = load <32 x float>, ptr %p
  %b = call <32 x float> @llvm.sqrt(<32 x float> %a)
  %c = insertelement <32 x float> %b, float 1.0, i32 %lane
  store volatile <32 x float> %c, ptr %p
  %d = icmp sgt <3 x i16> %v, zeroinitializer
  %e = bitcast <3 x i1> %d to i3
  store volatile i3 %e, ptr %p
  %f = load <3 x half>, ptr %p
  %g = call <3 x half> @llvm.fma(<3 x half> %f, <3 x half> %f, <3 x half> %f)
  %i = insertelement <3 x half> %g, half %h, i32 0
  %j = call <3 x half> @llvm.round(<3 x half> %i)
  %k = fdiv <3 x half> %j, %f
  store <3 x half> %k, ptr %p
  ret void
}

define void @copies(ptr %p, ptr byval({}) %nothing, ptr byval(%wide) %value, i64 %n) {
  %own = alloca [300 x i8]
  call void @llvm.memset(ptr %own, i8 1, i64 %n, i1 false)
  %slot = getelementptr [2 x ptr], ptr @words, i64 0, i64 %n
  %word = load ptr, ptr %slot
  call void @llvm.memcpy(ptr %own, ptr %word, i64 %n, i1 false)
  %cell = getelementptr %wide, ptr addrspace(3) @shared, i64 %n
  %whole = load %wide, ptr %value
  store %wide %whole, ptr addrspace(3) %cell
  call void @llvm.memcpy(ptr %p, ptr addrspace(3) @shared, i64 %n, i1 false)
  %later = getelementptr i8, ptr %p, i64 %n
  call void @llvm.memmove(ptr %later, ptr %p, i64 %n, i1 false)
  call void @llvm.memcpy(ptr %p, ptr %own, i64 300, i1 false)
  ret void
}

define void @empty_arrays(ptr %p) {
  store volatile ptr @empty, ptr %p
  store volatile ptr addrspacecast (ptr addrspace(3) @no_room to ptr), ptr %p
  ret void
}

define void @atomics(ptr %p, i64 %n) {
  %own = alloca [8 x i32]
  store [8 x i32] zeroinitializer, ptr %own
  %slot = getelementptr i32, ptr %own, i64 %n
  %a = atomicrmw add ptr %slot, i32 1 seq_cst
  cmpxchg ptr %slot, i32 1, i32 %a monotonic monotonic
  %b = load atomic i32, ptr %own acquire, align 4
  store atomic i32 %b, ptr %p release, align 4
  atomicrmw sub ptr %p, i64 %n acq_rel
  atomicrmw xchg ptr %p, ptr null monotonic
  atomicrmw xchg ptr %p, float 2.0 monotonic
  atomicrmw or ptr %p, i8 1 syncscope("workgroup") release
  atomicrmw fmax ptr %p, float 1.0 syncscope("device") monotonic
  atomicrmw fadd ptr addrspace(3) @shared, double 1.0 seq_cst
  cmpxchg weak ptr %p, i16 0, i16 1 seq_cst monotonic
  fence syncscope("singlethread") seq_cst
  fence syncscope("device") acq_rel
  ret void
}
