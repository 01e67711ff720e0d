; Each thread reads what the thread 32 on wrote. That is a race unless a barrier lies between.
; RUN: run --engine reference --grid 64 --threadgroup 64 --threadgroup-memory shared=256 --buffer waits=u32:1 --buffer out=zeros:256 --print out:u32
; CHECK: 32 33 ... 63 0 1 ... 31
; RUN: run --engine reference --grid 64 --threadgroup 64 --threadgroup-memory shared=256 --buffer waits=u32:0 --buffer out=zeros:256
; REFUSED: data race: thread (32, 0, 0) writes offset 128 of threadgroup memory 0 (`shared`) with no barrier between it and thread (0, 0, 0)

define void @k(ptr addrspace(1) %waits, ptr addrspace(1) %out, ptr addrspace(3) %shared, i32 %i) {
entry:
  %own = getelementptr i32, ptr addrspace(3) %shared, i32 %i
  store i32 %i, ptr addrspace(3) %own
  %flag = load i32, ptr addrspace(1) %waits
  %wait = icmp ne i32 %flag, 0
  br i1 %wait, label %barrier, label %read
barrier:
  call void @air.wg.barrier(i32 2, i32 1)
  br label %read
read:
  %j = xor i32 %i, 32
  %other = getelementptr i32, ptr addrspace(3) %shared, i32 %j
  %value = load i32, ptr addrspace(3) %other
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %value, ptr addrspace(1) %to
  ret void
}

declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"waits"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"shared"}
!4 = !{i32 3, !"air.thread_position_in_grid"}
