; A word stored into and loaded from a byte array at every offset, across the words' borders.
; EACH: pointers portable
; RUN: run --grid 4 --threadgroup 4 --buffer out=zeros:32 --print out:x64
; CHECK: 0x1111111144332211 0x1111114433221111 0x1111443322111111 0x1144332211111111

define void @k(ptr addrspace(1) %out, i32 %tid) {
  %bytes = alloca [8 x i8], align 8
  call void @llvm.memset.p0.i64(ptr %bytes, i8 17, i64 8, i1 false)
  %at = getelementptr i8, ptr %bytes, i32 %tid
  store i32 1144201745, ptr %at, align 1
  %all = load i64, ptr %bytes
  %o = getelementptr i64, ptr addrspace(1) %out, i32 %tid
  store i64 %all, ptr addrspace(1) %o
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
