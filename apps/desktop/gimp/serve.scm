; Answers requests for as long as GIMP runs. Each is a list: one of the procedures below, and its arguments.
; `gimp-3?`, `requests` and `replies` are defined before this file is loaded.

(define failure '())
(set! *error-hook* (lambda details (set! failure (cons 'error details)) (apply throw details)))

(define (yes? result) (and (memv (car result) '(1 #t)) #t))
(define (items result) (vector->list (if gimp-3? (car result) (cadr result))))
(define (group? item) (yes? (if gimp-3? (gimp-item-id-is-group-layer item) (gimp-item-is-group item))))
(define (text? item) (yes? (if gimp-3? (gimp-item-id-is-text-layer item) (gimp-item-is-text-layer item))))
(define (masked? layer) (> (car (gimp-layer-get-mask layer)) 0))
(define (width-of image) (car (if gimp-3? (gimp-image-get-width image) (gimp-image-width image))))
(define (height-of image) (car (if gimp-3? (gimp-image-get-height image) (gimp-image-height image))))
(define (components-of image)
  (let ((kind (car (if gimp-3? (gimp-image-get-base-type image) (gimp-image-base-type image)))))
    (cond ((= kind RGB) (list CHANNEL-RED CHANNEL-GREEN CHANNEL-BLUE CHANNEL-ALPHA))
          ((= kind GRAY) (list CHANNEL-GRAY)) ; GIMP refuses to set alpha here
          (else (list CHANNEL-INDEXED)))))
(define (images) (items (if gimp-3? (gimp-get-images) (gimp-image-list))))

; In the order of an XCF file: from the top, each group before its members.
(define (with-members layers)
  (apply append
         (map (lambda (layer) (cons layer (if (group? layer) (with-members (items (gimp-item-get-children layer))) '())))
              layers)))
(define (layers-of image) (with-members (items (gimp-image-get-layers image))))

(define (load-xcf path) (car (if gimp-3? (gimp-xcf-load 1 path) (gimp-xcf-load 1 path path))))

(define (version) (car (gimp-version)))

(define shown-display #f)
(define seen-layers '())

; GIMP shows a text layer's stored pixels until one of its settings changes.
(define (redraw-text layer)
  (when (text? layer)
    (gimp-text-layer-set-antialias layer 0)
    (gimp-text-layer-set-antialias layer 1)))

; A copy has no file name, which would lead the file dialogs away from the assets.
(define (show path)
  (let* ((file (load-xcf path)) (image (car (gimp-image-duplicate file))) (old shown-display))
    (gimp-image-delete file)
    (gimp-image-undo-disable image)
    (set! seen-layers (layers-of image))
    (for-each redraw-text seen-layers)
    (gimp-image-undo-enable image)
    (gimp-image-clean-all image)
    (set! shown-display (car (gimp-display-new image)))
    (when old (catch #f (gimp-display-delete old)))
    (gimp-displays-flush)
    image))

; An opened picture arrives in a mode that mixes colours in linear light, unlike every other layer and every other app.
(define (mix-new-layers-plainly image)
  (for-each
   (lambda (layer)
     (unless (memv layer seen-layers)
       (set! seen-layers (cons layer seen-layers))
       (when (= (car (gimp-layer-get-mode layer)) LAYER-MODE-NORMAL)
         (gimp-image-undo-freeze image)
         (gimp-layer-set-mode layer LAYER-MODE-NORMAL-LEGACY)
         (gimp-image-undo-thaw image)
         (gimp-displays-flush))))
   (layers-of image)))

; 0 if the image is gone, else the number of open images.
(define (look-after image)
  (let ((open (images)))
    (cond ((memv image open) (mix-new-layers-plainly image) (length open))
          (else 0))))

; `throw` reaches the loop's `catch`, whereas `error` would end the script.
(define (with-image image work)
  (let ((worked (catch #f (work image) #t)))
    (gimp-image-delete image)
    (if worked 'done (apply throw (cdr failure)))))

; Saving takes a layer, and the agent may have removed the last. The one that is added is clear.
(define (save-xcf image path)
  (when (null? (layers-of image))
    (gimp-image-insert-layer image (car (gimp-layer-new-from-visible image image "empty")) 0 0))
  (if gimp-3? (gimp-xcf-save 1 image path) (gimp-xcf-save 1 image (car (layers-of image)) path path)))

(define (save-png image path)
  (if gimp-3?
      (file-png-export 1 image path -1 0 1 0 0 0 0 0)
      (file-png-save 1 image (car (layers-of image)) path path 0 1 0 0 0 0 0)))

; Hands `work` what the canvas shows as an image of one layer, with the preview of any tool that is at work.
(define (with-canvas image work)
  (with-image (car (gimp-image-new (width-of image) (height-of image) RGB))
    (lambda (flat)
      (gimp-image-insert-layer flat (car (gimp-layer-new-from-visible image flat "canvas")) 0 0)
      (work flat))))

; Quick Mask, other channels, a mask on show and a hidden colour are ways of looking at an image, and no part of it.
(define (view-plainly image)
  (for-each (lambda (channel) (gimp-item-set-visible channel 0)) (items (gimp-image-get-channels image)))
  (for-each (lambda (layer) (when (masked? layer) (gimp-layer-set-show-mask layer 0))) (layers-of image))
  (for-each (lambda (component) (gimp-image-set-component-visible image component 1)) (components-of image)))

(define (plain? layer)
  (and (memv (car (gimp-layer-get-mode layer)) (list LAYER-MODE-NORMAL LAYER-MODE-NORMAL-LEGACY))
       (= (car (gimp-layer-get-opacity layer)) 100)
       (not (masked? layer))
       (not (yes? (gimp-layer-get-lock-alpha layer)))))

; A floating paste is read as a layer of its own, unless it would then look different.
(define (anchor-unless-plain image)
  (let ((paste (car (gimp-image-get-floating-sel image))))
    (when (> paste 0)
      (let ((below (car (gimp-image-floating-sel-attached-to image))))
        (unless (and (memv below (layers-of image))
                     (plain? below)
                     (memv (car (gimp-layer-get-mode paste)) (list LAYER-MODE-NORMAL LAYER-MODE-NORMAL-LEGACY)))
          (gimp-floating-sel-anchor paste))))))

; A copy has no previews, and working on it leaves the image's name, its undo history and the active tool alone.
(define (with-document image work)
  (with-image (car (gimp-image-duplicate image))
    (lambda (copy)
      (catch #f (anchor-unless-plain copy)) ; if GIMP refuses either, the document still has a score
      (catch #f (view-plainly copy))
      (work copy))))

(define (save-copy image path) (with-document image (lambda (copy) (save-xcf copy path))))

; The two differ while a tool is at work.
(define (save-canvases image canvas-path copy-canvas-path)
  (with-image (car (gimp-image-duplicate image))
    (lambda (copy)
      (with-canvas image (lambda (flat) (save-xcf flat canvas-path)))
      (with-canvas copy (lambda (flat) (save-xcf flat copy-canvas-path))))))

(define (export image width height path)
  (with-document image
    (lambda (copy)
      (with-canvas copy
        (lambda (flat)
          (when (< (* width height) (* (width-of flat) (height-of flat))) (gimp-image-scale flat width height))
          (save-png flat path))))))

; A picture of a file without the layers whose numbers are in `hidden`.
(define (draw source hidden path)
  (with-image (load-xcf source)
    (lambda (image)
      (let ((layers (list->vector (layers-of image))))
        (for-each (lambda (number) (gimp-item-set-visible (vector-ref layers number) 0)) hidden))
      (let ((layer (car (gimp-layer-new-from-visible image image "canvas")))) ; in the file's own palette, if any
        (gimp-image-insert-layer image layer 0 0)
        (for-each (lambda (old) (unless (= old layer) (gimp-item-set-visible old 0))) (layers-of image))
        (save-png image path)))))

(let ((in (open-input-file requests)))
  (let serve ((request (read in)))
    (unless (eof-object? request)
      (let ((reply (catch failure (apply (eval (car request)) (cdr request))))
            (out (open-output-file replies)))
        (write reply out)
        (newline out)
        (close-output-port out))
      (serve (read in)))))
