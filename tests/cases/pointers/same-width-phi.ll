; A float array and an integer array meet in a phi. Each arm's bits must come through unconverted,
; whichever type is loaded: 1.5 is 0x3fc00000, and 0x40490fdb is the float nearest to pi.
; EACH: pointers portable
; RUN: run --grid 2 --threadgroup 2 --buffer bits=zeros:8 --buffer floats=zeros:8 --print bits:u32 --print floats:f32
; CHECK: 1069547520 1078530011
; CHECK: 1.5 3.1415927

define void @k(ptr addrspace(1) %bits, ptr addrspace(1) %floats, i32 %tid) {
  %f = alloca [2 x float]
  %i = alloca [2 x i32]
  %even = icmp eq i32 %tid, 0
  br i1 %even, label %float, label %int
float:
  %fp = getelementptr [2 x float], ptr %f, i32 0, i32 %tid
  store float 1.5, ptr %fp
  br label %join
int:
  %ip = getelementptr [2 x i32], ptr %i, i32 0, i32 %tid
  store i32 1078530011, ptr %ip
  br label %join
join:
  %p = phi ptr [ %fp, %float ], [ %ip, %int ]
  %as.int = load i32, ptr %p
  %as.float = load float, ptr %p
  %b = getelementptr i32, ptr addrspace(1) %bits, i32 %tid
  store i32 %as.int, ptr addrspace(1) %b
  %o = getelementptr float, ptr addrspace(1) %floats, i32 %tid
  store float %as.float, ptr addrspace(1) %o
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"bits"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"floats"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
