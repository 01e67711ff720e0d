; Threadgroup memory written as 64-bit integers and read as pairs of halves and as words.
; 0x400000003c003800 holds the halves 0.5, 1, 0 and 2.
; EACH: pointers portable
; RUN: run --grid 2 --threadgroup 2 --buffer halves=zeros:8 --buffer words=zeros:8 --print halves:f16 --print words:u32
; CHECK: 0.5 1 0 2
; CHECK: 1006647296 1073741824

@tile = internal addrspace(3) global [2 x i64] undef

define void @k(ptr addrspace(1) %halves, ptr addrspace(1) %words, i32 %tid) {
  %own = getelementptr i64, ptr addrspace(3) @tile, i32 %tid
  store i64 4611686019434035200, ptr addrspace(3) %own
  %part = getelementptr i32, ptr addrspace(3) %own, i32 %tid
  %pair = load <2 x half>, ptr addrspace(3) %part
  %word = load i32, ptr addrspace(3) %part
  %h = getelementptr <2 x half>, ptr addrspace(1) %halves, i32 %tid
  store <2 x half> %pair, ptr addrspace(1) %h
  %w = getelementptr i32, ptr addrspace(1) %words, i32 %tid
  store i32 %word, ptr addrspace(1) %w
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"halves"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"words"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
