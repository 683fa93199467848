; ModuleID = '__compute_module_part_00'
source_filename = "__compute_module"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none) uwtable
define noalias noundef ptr @reduce-window.1(ptr nocapture readonly %0) local_unnamed_addr #0 {
  %args_gep = getelementptr inbounds nuw i8, ptr %0, i64 24
  %args = load ptr, ptr %args_gep, align 8
  %arg0 = load ptr, ptr %args, align 8, !invariant.load !0, !dereferenceable !1, !align !2
  %arg1_gep = getelementptr i8, ptr %args, i64 16
  %arg1 = load ptr, ptr %arg1_gep, align 8, !invariant.load !0, !dereferenceable !3, !align !2
  %arg2_gep = getelementptr i8, ptr %args, i64 32
  %arg2 = load ptr, ptr %arg2_gep, align 8, !invariant.load !0, !dereferenceable !4, !align !2
  %2 = load float, ptr %arg1, align 64, !invariant.load !0, !noalias !5
  %3 = insertelement <8 x float> <float poison, float -0.000000e+00, float -0.000000e+00, float -0.000000e+00, float -0.000000e+00, float -0.000000e+00, float -0.000000e+00, float -0.000000e+00>, float %2, i64 0
  br label %reduce-window.1.loop_header.dim.1.preheader

reduce-window.1.loop_header.dim.1.preheader:      ; preds = %1, %reduce-window.1.loop_exit.dim.1
  %reduce-window.1.invar_address.dim.0.08 = phi i64 [ 0, %1 ], [ %invar.inc, %reduce-window.1.loop_exit.dim.1 ]
  br label %reduce-window.1.loop_body.dim.1

reduce-window.1.loop_body.dim.1:                  ; preds = %reduce-window.1.loop_header.dim.1.preheader, %reduce-window.1.loop_body.dim.1
  %.not = phi i1 [ true, %reduce-window.1.loop_header.dim.1.preheader ], [ false, %reduce-window.1.loop_body.dim.1 ]
  %reduce-window.1.invar_address.dim.1.07 = phi i64 [ 0, %reduce-window.1.loop_header.dim.1.preheader ], [ 1, %reduce-window.1.loop_body.dim.1 ]
  %4 = shl nuw nsw i64 %reduce-window.1.invar_address.dim.1.07, 5
  %5 = getelementptr inbounds nuw [64 x [64 x float]], ptr %arg0, i64 0, i64 %reduce-window.1.invar_address.dim.0.08, i64 %4
  %6 = getelementptr inbounds nuw i8, ptr %5, i64 96
  %wide.load15 = load <8 x float>, ptr %6, align 32, !invariant.load !0, !noalias !5
  %7 = getelementptr inbounds nuw i8, ptr %5, i64 64
  %wide.load14 = load <8 x float>, ptr %7, align 64, !invariant.load !0, !noalias !5
  %8 = getelementptr inbounds nuw i8, ptr %5, i64 32
  %wide.load13 = load <8 x float>, ptr %8, align 32, !invariant.load !0, !noalias !5
  %wide.load = load <8 x float>, ptr %5, align 64, !invariant.load !0, !noalias !5
  %9 = fadd reassoc <8 x float> %3, %wide.load
  %bin.rdx = fadd reassoc <8 x float> %wide.load13, %9
  %bin.rdx16 = fadd reassoc <8 x float> %wide.load14, %bin.rdx
  %bin.rdx17 = fadd reassoc <8 x float> %wide.load15, %bin.rdx16
  %10 = tail call reassoc float @llvm.vector.reduce.fadd.v8f32(float -0.000000e+00, <8 x float> %bin.rdx17)
  %11 = getelementptr inbounds nuw [64 x [2 x float]], ptr %arg2, i64 0, i64 %reduce-window.1.invar_address.dim.0.08, i64 %reduce-window.1.invar_address.dim.1.07
  store float %10, ptr %11, align 4, !alias.scope !5
  br i1 %.not, label %reduce-window.1.loop_body.dim.1, label %reduce-window.1.loop_exit.dim.1

reduce-window.1.loop_exit.dim.1:                  ; preds = %reduce-window.1.loop_body.dim.1
  %invar.inc = add nuw nsw i64 %reduce-window.1.invar_address.dim.0.08, 1
  %exitcond9 = icmp eq i64 %invar.inc, 64
  br i1 %exitcond9, label %return, label %reduce-window.1.loop_header.dim.1.preheader

return:                                           ; preds = %reduce-window.1.loop_exit.dim.1
  ret ptr null
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none) uwtable
define noalias noundef ptr @reduce.29(ptr nocapture readonly %0) local_unnamed_addr #0 {
  %args_gep = getelementptr inbounds nuw i8, ptr %0, i64 24
  %args = load ptr, ptr %args_gep, align 8
  %arg0 = load ptr, ptr %args, align 8, !invariant.load !0, !dereferenceable !4, !align !2
  %arg1_gep = getelementptr i8, ptr %args, i64 16
  %arg1 = load ptr, ptr %arg1_gep, align 8, !invariant.load !0, !dereferenceable !3, !align !2
  %arg2_gep = getelementptr i8, ptr %args, i64 32
  %arg2 = load ptr, ptr %arg2_gep, align 8, !invariant.load !0, !dereferenceable !8, !align !2
  br label %reduce.29.inner.loop_header.reduction_dim.1.preheader

reduce.29.inner.loop_header.reduction_dim.1.preheader: ; preds = %1, %reduce.29.inner.loop_exit.reduction_dim.1
  %reduce.29.invar_address.dim.0.07 = phi i64 [ 0, %1 ], [ %invar.inc, %reduce.29.inner.loop_exit.reduction_dim.1 ]
  %accumulator_0.03 = load float, ptr %arg1, align 64
  br label %reduce.29.inner.loop_body.reduction_dim.1

reduce.29.inner.loop_body.reduction_dim.1:        ; preds = %reduce.29.inner.loop_header.reduction_dim.1.preheader, %reduce.29.inner.loop_body.reduction_dim.1
  %accumulator_0.05 = phi float [ %accumulator_0.03, %reduce.29.inner.loop_header.reduction_dim.1.preheader ], [ %add.281.i, %reduce.29.inner.loop_body.reduction_dim.1 ]
  %.not = phi i1 [ true, %reduce.29.inner.loop_header.reduction_dim.1.preheader ], [ false, %reduce.29.inner.loop_body.reduction_dim.1 ]
  %reduce.29.inner.invar_address.reduction_dim.1.04 = phi i64 [ 0, %reduce.29.inner.loop_header.reduction_dim.1.preheader ], [ 1, %reduce.29.inner.loop_body.reduction_dim.1 ]
  %2 = getelementptr inbounds nuw [64 x [2 x float]], ptr %arg0, i64 0, i64 %reduce.29.invar_address.dim.0.07, i64 %reduce.29.inner.invar_address.reduction_dim.1.04
  %3 = load float, ptr %2, align 4, !invariant.load !0, !noalias !9
  %add.281.i = fadd reassoc float %accumulator_0.05, %3
  br i1 %.not, label %reduce.29.inner.loop_body.reduction_dim.1, label %reduce.29.inner.loop_exit.reduction_dim.1

reduce.29.inner.loop_exit.reduction_dim.1:        ; preds = %reduce.29.inner.loop_body.reduction_dim.1
  %4 = getelementptr inbounds nuw [64 x float], ptr %arg2, i64 0, i64 %reduce.29.invar_address.dim.0.07
  store float %add.281.i, ptr %4, align 4, !alias.scope !9
  %invar.inc = add nuw nsw i64 %reduce.29.invar_address.dim.0.07, 1
  %exitcond = icmp eq i64 %invar.inc, 64
  br i1 %exitcond, label %return, label %reduce.29.inner.loop_header.reduction_dim.1.preheader

return:                                           ; preds = %reduce.29.inner.loop_exit.reduction_dim.1
  ret ptr null
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.vector.reduce.fadd.v8f32(float, <8 x float>) #1

attributes #0 = { nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none) uwtable "frame-pointer"="all" "prefer-vector-width"="256" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!0 = !{}
!1 = !{i64 16384}
!2 = !{i64 64}
!3 = !{i64 4}
!4 = !{i64 512}
!5 = !{!6}
!6 = !{!"result slice: {index:0, offset:0, size:512}", !7}
!7 = !{!"XLA host kernel reduce-window.1 AA domain"}
!8 = !{i64 256}
!9 = !{!10}
!10 = !{!"result slice: {index:12, offset:16384, size:256}", !11}
!11 = !{!"XLA host kernel reduce.29 AA domain"}
