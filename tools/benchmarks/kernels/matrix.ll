; c = a * b for square matrices, in tiles of 16 by 16.

@a.tile = internal addrspace(3) global [16 x [16 x float]] undef, align 4
@b.tile = internal addrspace(3) global [16 x [16 x float]] undef, align 4

define void @matrix(ptr addrspace(2) noalias %size, ptr addrspace(1) noalias %a, ptr addrspace(1) noalias %b, ptr addrspace(1) noalias %c, <2 x i32> %at, <2 x i32> %local) {
entry:
  %n = load i32, ptr addrspace(2) %size, align 4
  %column = extractelement <2 x i32> %at, i64 0
  %row = extractelement <2 x i32> %at, i64 1
  %x = extractelement <2 x i32> %local, i64 0
  %y = extractelement <2 x i32> %local, i64 1
  %x.wide = zext i32 %x to i64
  %y.wide = zext i32 %y to i64
  %a.own = getelementptr inbounds [16 x [16 x float]], ptr addrspace(3) @a.tile, i64 0, i64 %y.wide, i64 %x.wide
  %b.own = getelementptr inbounds [16 x [16 x float]], ptr addrspace(3) @b.tile, i64 0, i64 %y.wide, i64 %x.wide
  %row.start = mul i32 %row, %n
  %a.start = add i32 %row.start, %x
  %empty = icmp eq i32 %n, 0
  br i1 %empty, label %write, label %tile
tile:
  %t = phi i32 [ 0, %entry ], [ %t.next, %next ]
  %before = phi float [ 0.0, %entry ], [ %sum.next, %next ]
  %a.index = add i32 %a.start, %t
  %a.wide = zext i32 %a.index to i64
  %a.at = getelementptr inbounds float, ptr addrspace(1) %a, i64 %a.wide
  %a.value = load float, ptr addrspace(1) %a.at, align 4
  store float %a.value, ptr addrspace(3) %a.own, align 4
  %b.row = add i32 %t, %y
  %b.start = mul i32 %b.row, %n
  %b.index = add i32 %b.start, %column
  %b.wide = zext i32 %b.index to i64
  %b.at = getelementptr inbounds float, ptr addrspace(1) %b, i64 %b.wide
  %b.value = load float, ptr addrspace(1) %b.at, align 4
  store float %b.value, ptr addrspace(3) %b.own, align 4
  call void @air.wg.barrier(i32 2, i32 1)
  br label %step
step:
  %k = phi i32 [ 0, %tile ], [ %k.next, %step ]
  %sum = phi float [ %before, %tile ], [ %sum.next, %step ]
  %k.wide = zext i32 %k to i64
  %left.at = getelementptr inbounds [16 x [16 x float]], ptr addrspace(3) @a.tile, i64 0, i64 %y.wide, i64 %k.wide
  %right.at = getelementptr inbounds [16 x [16 x float]], ptr addrspace(3) @b.tile, i64 0, i64 %k.wide, i64 %x.wide
  %left = load float, ptr addrspace(3) %left.at, align 4
  %right = load float, ptr addrspace(3) %right.at, align 4
  %product = fmul fast float %left, %right
  %sum.next = fadd fast float %sum, %product
  %k.next = add nuw nsw i32 %k, 1
  %stepped = icmp eq i32 %k.next, 16
  br i1 %stepped, label %next, label %step
next:
  call void @air.wg.barrier(i32 2, i32 1)
  %t.next = add i32 %t, 16
  %more = icmp ult i32 %t.next, %n
  br i1 %more, label %tile, label %write
write:
  %total = phi float [ 0.0, %entry ], [ %sum.next, %next ]
  %c.index = add i32 %row.start, %column
  %c.wide = zext i32 %c.index to i64
  %c.at = getelementptr inbounds float, ptr addrspace(1) %c, i64 %c.wide
  store float %total, ptr addrspace(1) %c.at, align 4
  ret void
}

declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @matrix, !{}, !{!1, !2, !3, !4, !5, !6}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write"}
!4 = !{i32 3, !"air.buffer", !"air.location_index", i32 3, i32 1, !"air.read_write"}
!5 = !{i32 4, !"air.thread_position_in_grid"}
!6 = !{i32 5, !"air.thread_position_in_threadgroup"}
