; A copy is loaded as vectors if it is aligned, but promises no such thing. Its source may lie at any
; offset that its own type allows, and through a device address at any byte.
; RUN: run --entry tile --grid 2 --threadgroup 2 --buffer x=u16:0..16 --offset x=2 --buffer y=zeros:8 --print y:u32
; EACH: targets
; CHECK: 3 11
; RUN: translate --entry bytes
; CHECK: OpBitwiseAnd %ulong ... %ulong_18446744073709551612

define void @tile(ptr addrspace(1) %x, ptr addrspace(1) %y, i32 %i) {
  %tile = alloca [8 x i16], align 2
  %from = getelementptr [8 x i16], ptr addrspace(1) %x, i32 %i
  call void @llvm.memcpy.p0.p1.i64(ptr align 2 %tile, ptr addrspace(1) align 2 %from, i64 16, i1 false)
  %fourth = getelementptr i16, ptr %tile, i64 3
  %short = load i16, ptr %fourth
  %word = zext i16 %short to i32
  %to = getelementptr i32, ptr addrspace(1) %y, i32 %i
  store i32 %word, ptr addrspace(1) %to
  ret void
}

define void @bytes(ptr addrspace(1) %x, ptr addrspace(1) %y, i32 %i) {
  %from = load ptr addrspace(1), ptr addrspace(1) %x
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 4 %y, ptr addrspace(1) align 1 %from, i64 8, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)
declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)

!air.kernel = !{!0, !4}
!0 = !{ptr @tile, !{}, !{!1, !2, !3}}
!4 = !{ptr @bytes, !{}, !{!5, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_size", i32 2, !"air.arg_type_align_size", i32 2, !"air.arg_type_name", !"ushort", !"air.arg_name", !"x"}
!5 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"x"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"y"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
