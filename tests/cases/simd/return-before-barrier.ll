; Threads that have returned do not hold up a barrier, even when whole subgroups have.
; EACH: lanes
; RUN: run --grid 40 --threadgroup 40 --buffer out=zeros:80 --print out:u32
; CHECK: 39 38 37 36 35 34 33 32 31 30 29 28 27 26 25 24 23 22 21 20

@row = internal addrspace(3) global [20 x i32] undef

define void @k(ptr addrspace(1) %out, i32 %i) {
  %leaves = icmp ult i32 %i, 20
  br i1 %leaves, label %end, label %work
work:
  %own = sub i32 %i, 20
  %mirror = sub i32 19, %own
  %to = getelementptr i32, ptr addrspace(3) @row, i32 %own
  %from = getelementptr i32, ptr addrspace(3) @row, i32 %mirror
  store i32 %i, ptr addrspace(3) %to
  call void @air.wg.barrier(i32 2, i32 1)
  %found = load i32, ptr addrspace(3) %from
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %own
  store i32 %found, ptr addrspace(1) %at
  br label %end
end:
  ret void
}

declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
