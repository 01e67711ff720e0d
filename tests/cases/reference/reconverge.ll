; Lane i goes round a loop i % 3 times. A sum in its last turn has the lanes that are then active
; and leave with it; after the loop the SIMD-group is whole again. The second one has 3 lanes.
; RUN: run --engine reference --grid 35 --threadgroup 35 --buffer out=zeros:140 --print out:u32
; CHECK: 32 17632 15532 32 ... 32 17632 3203 3 3403

define void @k(ptr addrspace(1) %out, i32 %i) {
entry:
  %turns = urem i32 %i, 3
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %turn ]
  %inner = phi i32 [ 0, %entry ], [ %sum, %turn ]
  %done = icmp eq i32 %n, %turns
  br i1 %done, label %exit, label %turn
turn:
  %next = add i32 %n, 1
  %last = icmp eq i32 %next, %turns
  %term = select i1 %last, i32 %i, i32 0
  %sum = call i32 @air.simd_sum.u.i32(i32 %term)
  br label %loop
exit:
  %lanes = call i32 @air.simd_sum.u.i32(i32 1)
  %hundreds = mul i32 %inner, 100
  %result = add i32 %hundreds, %lanes
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @air.simd_sum.u.i32(i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
