; A pointer inside a buffer leads to another buffer, whose bounds hold too.
; RUN: run --engine reference --grid 2 --threadgroup 2 --buffer table=zeros:8 --pointer table+0=7+4 --buffer 7=u32:10,20,30 --buffer out=zeros:8 --print out:u32
; CHECK: 20 30
; RUN: run --engine reference --grid 2 --threadgroup 2 --buffer table=zeros:8 --pointer table+0=7+8 --buffer 7=u32:10,20,30 --buffer out=zeros:8
; REFUSED: thread (1, 0, 0) reads 4 bytes at offset 12 of buffer 7, which has 12
; RUN: census --check execute --json -
; CHECK: "status":"pass"

define void @k(ptr addrspace(1) %table, ptr addrspace(1) %out, i32 %i) {
  %base = load ptr addrspace(1), ptr addrspace(1) %table
  %from = getelementptr i32, ptr addrspace(1) %base, i32 %i
  %value = load i32, ptr addrspace(1) %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %value, ptr addrspace(1) %to
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"table"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
