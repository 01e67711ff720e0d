; Neighbouring threads store single bytes into one word, of a buffer and of threadgroup memory that
; is read as words. None may undo another's.
; EACH: pointers portable
; RUN: run --grid 8 --threadgroup 8 --buffer bytes=u8:99*10 --buffer words=zeros:32 --print bytes:u8 --print words:x32
; CHECK: 99 0 1 2 3 4 5 6 7 99
; CHECK: 0x03020100 0x07060504 0x03020100 0x07060504 0x03020100 0x07060504 0x03020100 0x07060504

@tile = internal addrspace(3) global [2 x i32] undef

define void @k(ptr addrspace(1) %bytes, ptr addrspace(1) %words, i32 %tid) {
  %byte = trunc i32 %tid to i8
  %next = add i32 %tid, 1
  %b = getelementptr i8, ptr addrspace(1) %bytes, i32 %next
  store i8 %byte, ptr addrspace(1) %b
  %t = getelementptr i8, ptr addrspace(3) @tile, i32 %tid
  store i8 %byte, ptr addrspace(3) %t
  call void @air.wg.barrier(i32 2, i32 1)
  %half = and i32 %tid, 1
  %from = getelementptr i32, ptr addrspace(3) @tile, i32 %half
  %word = load i32, ptr addrspace(3) %from
  %w = getelementptr i32, ptr addrspace(1) %words, i32 %tid
  store i32 %word, ptr addrspace(1) %w
  ret void
}

declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"bytes"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"words"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
