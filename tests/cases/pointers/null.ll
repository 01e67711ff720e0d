; A pointer that may be null: comparisons see it, a load gives zero and a store does nothing.
; EACH: pointers portable
; RUN: run --engine vulkan --grid 2 --threadgroup 2 --buffer data=u32:5 --buffer out=u32:9,9,9,9 --print data:u32 --print out:u32
; CHECK: 6
; CHECK: 1 0 0 5

define void @k(ptr addrspace(1) %data, ptr addrspace(1) %out, i32 %tid) {
  %first = icmp eq i32 %tid, 0
  %p = select i1 %first, ptr addrspace(1) null, ptr addrspace(1) %data
  %is.null = icmp eq ptr addrspace(1) %p, null
  %flag = zext i1 %is.null to i32
  %old = load i32, ptr addrspace(1) %p
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %p
  %f = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %tid, i32 0
  store i32 %flag, ptr addrspace(1) %f
  %v = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %tid, i32 1
  store i32 %old, ptr addrspace(1) %v
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
