; Loops with constant counts that fill an array, and must stay loops. `nest` has 64^4 turns. In
; `exchanges`, each of 64 turns has a sum across lanes, which on narrow subgroups needs two barriers.
; RUN: MEBIBYTES=1024 translate --entry nest
; CHECK: OpLoopMerge
; RUN: translate --entry exchanges --subgroup-size 8
; CHECK-COUNT-2: OpControlBarrier

define internal void @fill(ptr %array, i32 %value) {
entry:
  br label %turn
turn:
  %i = phi i32 [0, %entry], [%next, %turn]
  %cell = getelementptr i32, ptr %array, i32 %i
  store i32 %value, ptr %cell
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 64
  br i1 %done, label %end, label %turn
end:
  ret void
}

define internal void @report(ptr %array, ptr addrspace(1) %out) {
  %index = load i32, ptr addrspace(1) %out
  %cell = getelementptr i32, ptr %array, i32 %index
  %value = load i32, ptr %cell
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define void @nest(ptr addrspace(1) %out) {
entry:
  %array = alloca [64 x i32]
  br label %outer
outer:
  %i = phi i32 [0, %entry], [%next_i, %outer_end]
  br label %middle
middle:
  %j = phi i32 [0, %outer], [%next_j, %middle_end]
  br label %inner
inner:
  %k = phi i32 [0, %middle], [%next_k, %inner]
  %ij = xor i32 %i, %j
  %ijk = xor i32 %ij, %k
  %cell = getelementptr i32, ptr %array, i32 %ijk
  call void @fill(ptr %array, i32 %k)
  store i32 %i, ptr %cell
  %next_k = add i32 %k, 1
  %last_k = icmp eq i32 %next_k, 64
  br i1 %last_k, label %middle_end, label %inner
middle_end:
  %next_j = add i32 %j, 1
  %last_j = icmp eq i32 %next_j, 64
  br i1 %last_j, label %outer_end, label %middle
outer_end:
  %next_i = add i32 %i, 1
  %last_i = icmp eq i32 %next_i, 64
  br i1 %last_i, label %end, label %outer
end:
  call void @report(ptr %array, ptr addrspace(1) %out)
  ret void
}

define void @exchanges(ptr addrspace(1) %out) {
entry:
  %array = alloca [64 x i32]
  br label %turn
turn:
  %i = phi i32 [0, %entry], [%next, %turn]
  %before = phi i32 [1, %entry], [%sum, %turn]
  %sum = call i32 @air.simd_sum.u.i32(i32 %before)
  %cell = getelementptr i32, ptr %array, i32 %i
  store i32 %sum, ptr %cell
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 64
  br i1 %done, label %end, label %turn
end:
  call void @report(ptr %array, ptr addrspace(1) %out)
  ret void
}

declare i32 @air.simd_sum.u.i32(i32)

!air.kernel = !{!0, !2}
!0 = !{ptr @nest, !{}, !{!1}}
!2 = !{ptr @exchanges, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
