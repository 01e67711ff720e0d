; lround takes a tie away from zero, and lrint to the even number. LLVM's hints change nothing.
; RUN: run --grid 1 --threadgroup 1 --buffer x=f32:-2.5 --buffer out=zeros:16 --print out:i64
; EACH: portable
; CHECK: -3 -2
; RUN: run --grid 1 --threadgroup 1 --buffer x=f32:1e10 --buffer out=zeros:16 --print out:i64
; CHECK: 10000000000 10000000000

define void @k(ptr addrspace(1) %x, ptr addrspace(1) %out) {
  call void @llvm.var.annotation.p1.p0(ptr addrspace(1) %x, ptr null, ptr null, i32 0, ptr null)
  %same = call ptr addrspace(1) @llvm.launder.invariant.group.p1(ptr addrspace(1) %x)
  %value = load float, ptr addrspace(1) %same
  %away = call i64 @llvm.lround.i64.f32(float %value)
  %even = call i64 @llvm.llrint.i64.f32(float %value)
  store i64 %away, ptr addrspace(1) %out
  %second = getelementptr i64, ptr addrspace(1) %out, i32 1
  store i64 %even, ptr addrspace(1) %second
  ret void
}

declare void @llvm.var.annotation.p1.p0(ptr addrspace(1), ptr, ptr, i32, ptr)
declare ptr addrspace(1) @llvm.launder.invariant.group.p1(ptr addrspace(1))
declare i64 @llvm.lround.i64.f32(float)
declare i64 @llvm.llrint.i64.f32(float)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"x"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
