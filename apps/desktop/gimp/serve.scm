; Answers requests for as long as GIMP runs. Each is a list: one of the procedures below, and its arguments.
; `gimp-3?`, `requests` and `replies` are defined before this file is loaded.

(define failure '())
(set! *error-hook* (lambda details (set! failure (cons 'error details)) (apply throw details)))

(define (yes? result) (and (memv (car result) '(1 #t)) #t))
(define (items result) (vector->list (if gimp-3? (car result) (cadr result))))
(define (group? item) (yes? (if gimp-3? (gimp-item-id-is-group-layer item) (gimp-item-is-group item))))
(define (text? item) (yes? (if gimp-3? (gimp-item-id-is-text-layer item) (gimp-item-is-text-layer item))))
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

; GIMP shows a text layer's stored pixels until one of its settings changes.
(define (redraw-text layer)
  (when (text? layer)
    (gimp-text-layer-set-antialias layer 0)
    (gimp-text-layer-set-antialias layer 1)))

(define (show path)
  (let ((image (load-xcf path)) (old shown-display))
    (gimp-image-undo-disable image)
    (for-each redraw-text (layers-of image))
    (gimp-image-undo-enable image)
    (gimp-image-clean-all image)
    (set! shown-display (car (gimp-display-new image)))
    (when old (catch #f (gimp-display-delete old)))
    (gimp-displays-flush)
    image))

; An opened picture arrives in a mode that mixes colours in linear light, unlike every other layer and every other app.
(define seen-layers '())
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
   (items (gimp-image-get-layers image))))

; 0 if the image is gone, else the number of open images.
(define (look-after image)
  (let ((open (images)))
    (cond ((memv image open) (mix-new-layers-plainly image) (length open))
          (else 0))))

(define (with-image image work)
  (let ((outcome (catch failure (work image) 'done)))
    (gimp-image-delete image)
    outcome))

; Saving a copy leaves the image's name, its undo history and the active tool alone.
(define (save-copy image path)
  (with-image (car (gimp-image-duplicate image))
    (lambda (copy)
      (if gimp-3? (gimp-xcf-save 1 copy path) (gimp-xcf-save 1 copy (car (layers-of copy)) path path)))))

(define (save-picture image path)
  (let ((layer (car (gimp-layer-new-from-visible image image "picture"))))
    (for-each (lambda (old) (gimp-item-set-visible old 0)) (items (gimp-image-get-layers image)))
    (gimp-image-insert-layer image layer 0 0)
    (if gimp-3?
        (file-png-export 1 image path -1 0 1 0 0 0 0 0)
        (file-png-save 1 image layer path path 0 1 0 0 0 0 0))))

(define (export image path)
  (with-image (car (gimp-image-duplicate image)) (lambda (copy) (save-picture copy path))))

; A picture of a file without the layers whose numbers are in `hidden`.
(define (draw source hidden path)
  (with-image (load-xcf source)
    (lambda (image)
      (let ((layers (list->vector (layers-of image))))
        (for-each (lambda (number) (gimp-item-set-visible (vector-ref layers number) 0)) hidden))
      (save-picture image path))))

(let ((in (open-input-file requests)))
  (let serve ((request (read in)))
    (unless (eof-object? request)
      (let ((reply (catch failure (apply (eval (car request)) (cdr request))))
            (out (open-output-file replies)))
        (write reply out)
        (newline out)
        (close-output-port out))
      (serve (read in)))))
