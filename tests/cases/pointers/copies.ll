; A move between overlapping bytes in each direction, and a fill, with lengths from a buffer.
; EACH: pointers portable
; RUN: run --grid 1 --threadgroup 1 --buffer up=u8:1..9 --buffer down=u8:1..9 --buffer fill=u8:1..9 --buffer length=u64:5 --print up:u8 --print down:u8 --print fill:u8
; CHECK: 1 2 1 2 3 4 5 8
; CHECK: 3 4 5 6 7 6 7 8
; CHECK: 1 9 9 9 9 9 7 8

define void @k(ptr addrspace(1) %up, ptr addrspace(1) %down, ptr addrspace(1) %fill, ptr addrspace(2) %length) {
  %n = load i64, ptr addrspace(2) %length
  %u = getelementptr i8, ptr addrspace(1) %up, i64 2
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) %u, ptr addrspace(1) %up, i64 %n, i1 false)
  %d = getelementptr i8, ptr addrspace(1) %down, i64 2
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) %down, ptr addrspace(1) %d, i64 %n, i1 false)
  %f = getelementptr i8, ptr addrspace(1) %fill, i64 1
  call void @llvm.memset.p1.i64(ptr addrspace(1) %f, i8 9, i64 %n, i1 false)
  ret void
}

declare void @llvm.memmove.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)
declare void @llvm.memset.p1.i64(ptr addrspace(1), i8, i64, i1)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"up"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"down"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write", !"air.arg_name", !"fill"}
!4 = !{i32 3, !"air.buffer", !"air.location_index", i32 3, i32 1, !"air.read_write", !"air.arg_name", !"length"}
