; A table read by a helper that is called twice becomes one initialised variable. The read at a
; constant index is folded, so its table needs none.
; EACH: pointers portable
; RUN: run --grid 2 --threadgroup 2 --buffer out=zeros:8 --print out:u32
; CHECK: 1012 1015
; RUN: translate
; CHECK-COUNT-1: = OpVariable %_ptr_Private

@primes = internal addrspace(2) constant [4 x i16] [i16 5, i16 7, i16 8, i16 11]
@fixed = internal addrspace(2) constant { i8, [2 x i32] } { i8 1, [2 x i32] [i32 500, i32 1000] }

define internal i32 @look(i32 %i) {
  %p = getelementptr [4 x i16], ptr addrspace(2) @primes, i32 0, i32 %i
  %v = load i16, ptr addrspace(2) %p
  %wide = zext i16 %v to i32
  ret i32 %wide
}

define void @k(ptr addrspace(1) %out, i32 %tid) {
  %x = call i32 @look(i32 %tid)
  %next = add i32 %tid, 1
  %y = call i32 @look(i32 %next)
  %z = load i32, ptr addrspace(2) getelementptr ({ i8, [2 x i32] }, ptr addrspace(2) @fixed, i32 0, i32 1, i32 1)
  %xy = add i32 %x, %y
  %sum = add i32 %xy, %z
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %sum, ptr addrspace(1) %o
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
