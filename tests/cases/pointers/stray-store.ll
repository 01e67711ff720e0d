; A store just before or after a thread's own array changes none of its elements.
; EACH: pointers
; RUN: run --engine vulkan --grid 4 --threadgroup 4 --buffer out=zeros:32 --print out:u32
; CHECK: 1 2 9 2 1 9 1 2
; RUN: translate
; CHECK: OpULessThan

define void @k(ptr addrspace(1) %out, i32 %tid) {
  %own = alloca [2 x i32]
  store [2 x i32] [i32 1, i32 2], ptr %own
  %index = sub i32 %tid, 1
  %at = getelementptr i32, ptr %own, i32 %index
  store i32 9, ptr %at
  %both = load [2 x i32], ptr %own
  %o = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %tid
  store [2 x i32] %both, ptr addrspace(1) %o
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
