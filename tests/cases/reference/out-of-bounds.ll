; An access past a buffer names the buffer, the offset, the thread and the instruction.
; RUN: run --engine reference --grid 3 --threadgroup 3 --buffer in=u32:1,2,3 --buffer out=zeros:12 --print out:u32
; CHECK: 1 2 3
; RUN: run --engine reference --grid 3 --threadgroup 3 --buffer in=u32:1,2 --buffer out=zeros:12
; REFUSED: out of bounds: thread (2, 0, 0) reads 4 bytes at offset 8 of buffer 0 (`in`), which has 8, at `%value = load` in `k`
; RUN: run --engine reference --grid 3 --threadgroup 1 --buffer in=u32:1,2,3 --buffer out=zeros:6
; REFUSED: thread (1, 0, 0) writes 4 bytes at offset 4 of buffer 1 (`out`), which has 6, at `store`

define void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %i) {
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %value = load i32, ptr addrspace(1) %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %value, ptr addrspace(1) %to
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"in"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
