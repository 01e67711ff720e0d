; Pointers in an argument buffer, and in a buffer that only such a pointer reaches.
; RUN: run --grid 2 --threadgroup 2 --buffer out=zeros:8 --print out:u32 \
;   --buffer arguments=zeros:16 --pointer arguments.values=first+4 --pointer arguments.inner=next \
;   --buffer next=zeros:8 --pointer next.values=second \
;   --buffer first=u32:1,2,4 --buffer second=u32:10,20
; RUN: run --grid 2 --threadgroup 2 --buffer 1=zeros:8 --print 1:u32 \
;   --buffer 0=zeros:24 --pointer 0+0=7 --pointer 0+8=0+16 --pointer 0+16=7+8 \
;   --buffer 7=u32:2,4,10,20
; CHECK: 12 24
; RUN: run --grid 2 --threadgroup 2 --buffer out=zeros:8 --buffer arguments=zeros:16
; REFUSED: no target is given for `arguments.values`, `arguments.inner`;
; RUN: run --grid 2 --threadgroup 2 --buffer out=zeros:8 --buffer 0=zeros:16 --pointer 0.values=out --pointer 0.inner=next
; REFUSED: no target is given for `next.values`;
; RUN: run --grid 1 --threadgroup 1 --buffer out=zeros:8 --buffer 0=zeros:16 \
;   --pointer 0.values=out+12 --pointer others=null
; REFUSED: needs 12 bytes in buffer 1, which has 8

define void @k(ptr addrspace(2) %arguments, ptr addrspace(1) %out, i32 %i) {
  %first = load ptr addrspace(1), ptr addrspace(2) %arguments, align 8
  %inner.at = getelementptr i8, ptr addrspace(2) %arguments, i64 8
  %inner = load ptr addrspace(1), ptr addrspace(2) %inner.at, align 8
  %second = load ptr addrspace(1), ptr addrspace(1) %inner, align 8
  %a.at = getelementptr i32, ptr addrspace(1) %first, i32 %i
  %b.at = getelementptr i32, ptr addrspace(1) %second, i32 %i
  %a = load i32, ptr addrspace(1) %a.at, align 4
  %b = load i32, ptr addrspace(1) %b.at, align 4
  %sum = add i32 %a, %b
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %sum, ptr addrspace(1) %at, align 4
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.indirect_buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.struct_type_info", !4, !"air.arg_name", !"arguments"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
!4 = !{i32 0, i32 8, i32 0, !"uint", !"values", !"air.indirect_argument", !5, i32 8, i32 8, i32 0, !"Inner", !"inner", !"air.indirect_argument", !6}
!5 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 1, !"air.arg_name", !"values"}
!6 = !{i32 1, !"air.indirect_buffer", !"air.location_index", i32 1, i32 1, !"air.read", !"air.address_space", i32 1, !"air.struct_type_info", !7, !"air.arg_name", !"inner"}
!7 = !{i32 0, i32 8, i32 0, !"uint", !"values", !"air.indirect_argument", !5}
